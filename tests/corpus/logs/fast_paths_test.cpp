// Each quick way through a log is held equal to the plain one.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "corpus/logs/clean_line.h"
#include "corpus/logs/control_characters.h"
#include "corpus/logs/lazy_signal.h"
#include "support/random.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string drawn_from(std::string_view pieces, std::size_t most, Random& random) {
  const std::vector<std::string_view> each = split(pieces, '|');
  std::string text;
  for (std::size_t count = random.below(most + 1); count > 0; --count) {
    text += each[random.below(each.size())];
  }
  return text;
}

TEST(FastPaths, FindTheFirstControlCharacter) {
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string text =
        drawn_from("some words ~|é\x80\x9f\xff| |more text|\x1f|\x7f|\t|^", 12, random);
    const std::size_t from = random.below(text.size() + 1);
    ASSERT_EQ(find_control(text, from),
              std::min(text.find_first_of("\x1f\x7f\t^", from), text.size()));
  }
}

// One phrase for each branch of the patterns that give a cause, a retry, a hint or a failure.
constexpr std::string_view telling_phrases =
    "no space left|quota exceeded|out of memory|OutOfMemory|MemoryError|cannot allocate|oomkill|"
    "oom-kill|oom#kill|killed|SIGKILL|too many clients|temporarily unavailable|connection refused|"
    "cannot create connection|connection reset|timed out|i/o "
    "timeout|aTimeoutError|aTimeoutException|deadline exceeded|"
    "could not resolve host|could not connect|unable to connect|cannot connect|is unreachable|"
    "failure in name resolution|service unavailable|bad gateway|gateway time|data race|"
    "race condition|deadlock|ThreadSanitizer|shutdown signal|lost communication|evicted|"
    "system failure|error response from daemon|node is offline|in isolation|toomanyrequests|"
    "rate limit exceeded|no such host|handshake fail|timeout 5ms exceeded|concurrent map|"
    "ConcurrentModification|already in use|database is locked|bad_alloc|ChannelClosed|"
    "previous test|earlier test|another test|order-dependent|create new thread|"
    "start a native thread|test pollution|leaked by|ECONNX|ETIMEDOUT|ENOSPC|ENOMEM|EMFILE|"
    "EAI_AGAIN|ENOTFOUND|retrying|will retry|will be retried|trying again|retry in 5|retry 1/3|"
    "spurious network error|random seed|test.shuffle|with a seed of|shuffle-seed|"
    "error: a|fatal: a|panic: a|failure: a|exception: a|aError|aException|aFailure|ERROR a|FATAL|"
    "a FAIL|a FAILED|a ERR!|E   a|not ok 1|● a|✕ a|✗ a|✘ a|✖ a|Traceback|panicked at|"
    "aSanitizer:|Failure/Error|Failed a|npm error a|error a|CMake Error-|error[E1]: "
    "a|[error] a|error! a|ERROR\ta|a***Failed|"
    "a***Exception|assertion failed|expected|segmentation fault|SIGSEGV|SIGBUS|aborted|"
    "undefined symbol|permission denied|command not found|crashed|failed to a|unable to a|"
    "cannot a|could not a|exceeded the maximum|was canceled";

void expect_lazy_signal_agrees(const std::string& line) {
  const Signal signal = signal_of(line);
  if (find_rare_signal(line) != nowhere) return;  // Then the signal is not left for later.
  const LazySignal lazy;
  for (const Signal asked : {Signal::cause, Signal::failure, Signal::retry, Signal::hint,
                             Signal::command, Signal::generic}) {
    EXPECT_EQ(lazy.is(asked, line), signal == asked) << line;
  }
}

TEST(FastPaths, MissNoSignal) {
  for (const std::string_view phrase : split(telling_phrases, '|')) {
    const Signal signal = signal_of(phrase);
    EXPECT_TRUE(is_rare(signal) || signal == Signal::failure) << phrase;
    expect_lazy_signal_agrees(std::string(phrase));
  }
  Random random(3);
  for (int round = 0; round < 3000; ++round) {
    constexpr std::string_view filler =
        " |: |a|$ |--error-format |exit code 1|warning: |a long way on ";
    expect_lazy_signal_agrees(drawn_from(filler, round % 8 == 0 ? 120 : 2, random) +
                              drawn_from(telling_phrases, 1, random) +
                              drawn_from(filler, 4, random));
  }
}

TEST(FastPaths, CleanAPlainLineAsAnyOther) {
  Random random(4);
  std::string scratch;
  for (int round = 0; round < 3000; ++round) {
    const std::string line =
        drawn_from("2024-05-01T10:00:00.1234567Z |[10:00:00] |01O |\xEF\xBB\xBF| |text", 5, random);
    ASSERT_EQ(clean_plain_line(line), clean_line(line + "\x1b[0m", scratch));
  }
}

// A stamp with one more digit does not take the quick way.
TEST(FastPaths, TakeGitHubsTimestampOnlyIfEveryByteFits) {
  const std::string stamped = "2024-05-01T10:00:00.1234567Z text";
  for (std::size_t at = 0; at < stamped.size(); ++at) {
    for (const char byte : std::string_view("/09:-. TZx\xB0")) {
      std::string line = stamped;
      line[at] = byte;
      const std::string longer = std::string(line).insert(21, "0");
      EXPECT_EQ(clean_plain_line(line) == line, clean_plain_line(longer) == longer) << line;
    }
  }
}

}  // namespace
}  // namespace assay
