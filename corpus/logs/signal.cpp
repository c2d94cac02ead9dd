#include "corpus/logs/signal.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <vector>

#include "corpus/logs/opens_with.h"
#include "support/text/text.h"
#include "support/text/word_search.h"

namespace assay {
namespace {

// A line is shown to the patterns only if it holds one of these, in any letter case. Every branch
// of a pattern that gives a line a signal must contain one.
constexpr std::string_view stems =
    "erro|err!|fail|fata|pani|xcep|sser|xpec|eback|warn|retr|ryin|exit|kill|abor|denie|refus|"
    "reset|imed|meou|dead|race:|a rac|race c|nitiz|no sp|memo|quota|many|unab|nnot|ould|unre|"
    "navai|egme|sigs|igbus|undef|not f|not ok|ancel|shut|lost|evic|xcee|econ|enos|enom|emfi|"
    "eai_|enot|gatew|isol|leak|ollut|seed|shuff|alrea|crash|broke|ffline|rate l|such h|concu|is "
    "lock|bad_a|lclos|previ|arli|anoth|ndent|w thr|ve th|*** |"
    "\xE2\x97\x8F |\xE2\x9C\x95 |\xE2\x9C\x97 |\xE2\x9C\x98 |\xE2\x9C\x96 ";

// Every branch of the patterns for causes, retries and hints must contain one of these too.
constexpr std::string_view rare_words =
    "no spac|quota e|of memo|ofmemo|memoryer|cannot allo|oomkil|oom?ki|killed|sigkil|too man|"
    "unavai|connection refu|connection rese|timed o|i/o tim|timeouter|timeoutex|deadlin|"
    "resolve hos|not conn|to conn|te conn|is unre|name reso|gatewa|data race|"
    "race con|deadlo|threadsan|"
    "shutdown sig|lost communic|evicte|system fai|from daem|offlin|in isol|tooman|rate li|such ho|"
    "handshak|ms exce|concurrent m|concurrentm|already in|is lock|bad_allo|channelclo|"
    "previous te|earlier te|another te|dependent|new thr|native thr|pollut|leaked|econn?|etimed|"
    "enospc|enomem|emfile|eai_ag|enotfo|retryi|will ret|be retr|trying agai|retry |spurio|random|"
    "shuffl|a seed";

// And every branch of the pattern for failures, one of these.
constexpr std::string_view failure_stems =
    "error|err!|fail|fatal|panic|excep|not ok|traceb|sanitiz|expec|segme|sigs|sigbus|abort|undef|"
    "denie|mand n|crash|unab|cannot|could|excee|cancel|"
    "\xE2\x97\x8F |\xE2\x9C\x95 |\xE2\x9C\x97 |\xE2\x9C\x98 |\xE2\x9C\x96 ";

// Looks for the last `bytes` of each. A "?" stands for any ASCII character.
WordSearch search_by_ends(std::string_view words, std::size_t bytes) {
  std::vector<std::string> ends;
  for (const std::string_view word : split(words, '|')) {
    const std::string end(word.substr(word.size() - bytes));
    const std::size_t any = end.find('?');
    if (any == end.npos) ends.push_back(end);
    for (char c = '\t'; any != end.npos && c < '\x7F'; ++c) ends.emplace_back(end)[any] = c;
  }
  return WordSearch(std::move(ends));
}

const WordSearch& trouble_search() {
  static const WordSearch search = search_by_ends(stems, 4);
  return search;
}

constexpr const char* pass_pattern =
    R"(^\s*(ok\s|PASS\b|--- (PASS|SKIP)|=== (RUN|PAUSE|CONT|NAME)|✓|✔|√|Passed \S+ \[|\[ *(OK|RUN|PASSED) *\]|)"
    R"(Start +\d+: )|\.\.\. ?(ok|ignored|skipped)$|\.\. ok +\d+ ms|\S (PASSED|SKIPPED|XFAIL)( +\[ *\d+%\]| \(.*\))?$|)"
    R"(\] PASSED |\.\.\. +Passed +[\d.]+ sec)";

constexpr const char* cause_pattern =
    R"((?i)no space left|quota exceeded|out of memory|OutOfMemory|MemoryError|cannot allocate|)"
    R"(\boom.?kill|\bkilled\b|\bSIGKILL|too many (open files|requests|clients|connections)|)"
    R"(temporarily unavailable|connection (refused|reset)|\btimed out|i/o timeout|\wTimeout(Error|Exception)|)"
    R"(deadline exceeded|(could not|unable to|cannot) (resolve host|connect|create connection)|is unreachable|)"
    R"(failure in name resolution|service unavailable|bad gateway|gateway time|\bdata race|)"
    R"(race condition|\bdeadlock|ThreadSanitizer|shutdown signal|lost communication|\bevicted|)"
    R"(system failure|error response from daemon|(agent|node) (went|is) offline|in isolation|)"
    R"(toomanyrequests|rate limit exceeded|no such host|handshake (timeout|fail)|timeout \d+ms exceeded|)"
    R"(concurrent ?(map|modification)|already in use|database is locked|bad_alloc|ChannelClosed|)"
    R"((previous|earlier|another) test\b|order.dependent|(create|start) (a )?(new |native )+thread|)"
    R"((state|test) pollution|leaked (from|by)|)"
    R"((?-i:\bE(CONN[A-Z]+|TIMEDOUT|NOSPC|NOMEM|MFILE|AI_AGAIN|NOTFOUND)\b))";

constexpr const char* failure_pattern =
    R"((?i:(^|[\s\[(:"])(error|fatal|panic|failure|exception)(\[\w+\]| [A-Z]+\d+)?[:\]!])|)"
    R"(\w(Error|Exception|Failure)(:|$| \(| \[)|(^|[\s\[])(ERROR|FATAL|FAIL|FAILED|ERR!)($|[\s\]:])|)"
    R"(^E   |^\s*not ok |^\s*(●|✕|✗|✘|✖) |^Traceback|panicked at|Sanitizer:|Failure/Error|)"
    R"(^\s*Failed |^npm error |^error |CMake Error|: Failure$|\*\*\*(Failed|Exception)|)"
    R"((?i:assertion.* failed|^\s*expected\b|segmentation fault|\bSIG(SEGV|BUS)|\baborted\b|)"
    R"(undefined (reference|symbol)|permission denied|command not found|\bcrashed\b|)"
    R"((^|: )(failed to|unable to|cannot|could not) |exceeded the maximum|was cancell?ed))";

constexpr const char* generic_pattern =
    R"((?i)^\W*(error\W+)?(process completed with exit code|script returned exit code|)"
    R"(job failed: (command terminated with )?exit (code|status)|exit (code|status):? \d|)"
    R"((the )?(process|command) .*(failed with|exited with|returned a non-zero) (exit )?code|)"
    R"(exited with code|done\. your build exited with [1-9]|could not compile|aborting due to|test failed, to rerun|build fail(ed|ure)|finished: failure|)"
    R"(failure: build failed|test result: failed|tests run: \d|(failed )?\d+ (tests? )?failed|)"
    R"(fail(ed)?\W*$|ninja: build stopped|errors while running ctest|re-run maven|)"
    R"(to see the full stack trace of the errors|for more information about the errors|(-> )?\W*help 1)|)"
    R"(" (failed and )?exited with [1-9]\d*( during \w*)?\.$|)"
    R"(^g?make(\[\d+\])?: \*\*\* .*Error \d+$|^(?-i:FAIL)\t|^\[ERROR\]$|^=+ \d+ failed|)"
    R"(^npm (ERR!|error)( (code ELIFECYCLE|errno \d|A complete log|Test failed).*)?$)";

constexpr const char* warning_pattern =
    R"((?i)^\W*(\w+ )?warn(ing)?\b|: warning\b|\[warn(ing)?\]|level=warn|\(ignored\)$)";

// Security advisories and commit subjects tell of races and leaks that did not happen in this job.
constexpr const char* quotation_pattern =
    R"(^\s*(Title|Solution|Commit message): |^HEAD is now at |\b(CVE|GHSA|RUSTSEC)-\w)";

constexpr const char* retry_pattern =
    R"((?i)\bretrying\b|\bwill (be )?retr(y|ied)|\btrying again|\bretry (in|after) \d|)"
    R"(\bretry #?\d+ ?(/|of)|spurious network error)";

constexpr const char* hint_pattern =
    R"((?i)random(ized|ly|.order)?[ -](with )?seed|test\.shuffle|with a seed of|shuffle.seed)";

// The first of these that a line matches decides.
struct Pattern {
  const char* text;
  Signal signal;
};
constexpr std::array<Pattern, 9> patterns{{{pass_pattern, Signal::none},
                                           {quotation_pattern, Signal::warning},
                                           {retry_pattern, Signal::retry},
                                           {"^WARNING: (DATA RACE|ThreadSanitizer)", Signal::cause},
                                           {warning_pattern, Signal::warning},
                                           {cause_pattern, Signal::cause},
                                           {generic_pattern, Signal::generic},
                                           {failure_pattern, Signal::failure},
                                           {hint_pattern, Signal::hint}}};

// Bytes, not characters: a log need not be valid UTF-8, and the automaton is smaller.
RE2::Options byte_options() {
  RE2::Options options(RE2::Latin1);
  options.set_max_mem(32 << 20);
  return options;
}

RE2::Set compile_patterns() {
  RE2::Set set(byte_options(), RE2::UNANCHORED);
  for (const Pattern& pattern : patterns) set.Add(pattern.text, nullptr);
  set.Compile();
  return set;
}

// Where the line names a cause, or else a failure.
std::size_t find_trouble(std::string_view line) {
  const WordSearch& trouble = trouble_search();
  static const RE2 cause(cause_pattern, byte_options());
  static const RE2 failure(failure_pattern, byte_options());
  if (trouble.find(line) == std::string_view::npos) return std::string_view::npos;
  for (const RE2* pattern : {&cause, &failure}) {
    const bool possible = pattern == &cause ? find_rare_signal(line) != std::string_view::npos
                                            : may_name_a_failure(line);
    if (!possible) continue;
    re2::StringPiece found;
    if (pattern->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, &found, 1)) {
      return found.data() - line.data();
    }
  }
  return std::string_view::npos;
}

// The patterns are slow beside the search for stems, so they see only this much of a long line.
constexpr std::size_t long_line = 400;
std::string_view around_stems(std::string_view line, const WordSearch& trouble, std::string& gist) {
  constexpr std::size_t reach = 48;
  gist = line.substr(0, 2 * reach);
  std::size_t copied = gist.size();
  const auto copy = [&](std::size_t from, std::size_t to) {
    if (from > copied) gist += '_';
    from = std::max(from, copied);
    copied = std::min(to, line.size());
    gist.append(line.substr(from, copied - from));
  };
  for (std::size_t at = reach; (at = trouble.find(line, at)) < line.size(); ++at) {
    copy(at - reach, at + reach);
  }
  copy(line.size() - reach, line.size());
  return gist;
}

// Whether the stem at `at` ends an "error" that goes on as no pattern allows, as in
// "--error-format" and "thiserror=". The long commands that Cargo echoes are full of them.
bool is_within_a_name(std::string_view line, std::size_t at) {
  const std::string_view stem_and_next = line.substr(at, 5);
  return stem_and_next.size() == 5 && stem_and_next.starts_with("rror") &&
         std::string_view("[]:! \t\f\r\n").find(stem_and_next.back()) == std::string_view::npos &&
         !line.substr(0, at).ends_with("CMake E");
}

std::string_view from_character(std::string_view text, std::size_t at) {
  while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
  return text.substr(at);
}

}  // namespace

bool echoes_a_command(std::string_view line) {
  return opens_with(line, "$ ") || opens_with(line, "+ ") || opens_with(line, "##[group]Run ") ||
         opens_with(line, "[command]") || opens_with(line, "Run ");
}

bool may_name_a_failure(std::string_view line) {
  static const WordSearch failure = search_by_ends(failure_stems, 4);
  for (std::size_t at = 0; (at = failure.find(line, at)) != std::string_view::npos; ++at) {
    if (!is_within_a_name(line, at)) return true;
  }
  return opens_with(line, "E   ");
}

std::size_t find_rare_signal(std::string_view lines, std::size_t from) {
  static const WordSearch rare = search_by_ends(rare_words, 6);
  return rare.find(lines, from);
}

Signal signal_of(std::string_view line) {
  const WordSearch& trouble = trouble_search();
  static const RE2::Set set = compile_patterns();
  if (echoes_a_command(line)) return Signal::command;
  // pytest marks the lines of an error with a letter alone.
  if (trouble.find(line) == std::string_view::npos && !opens_with(line, "E   "))
    return Signal::none;
  thread_local std::string gist;
  if (line.size() > long_line) line = around_stems(line, trouble, gist);
  thread_local std::vector<int> matches;
  if (!set.Match({line.data(), line.size()}, &matches)) return Signal::none;
  return patterns[std::ranges::min(matches)].signal;
}

bool tells_of_a_pass(std::string_view line) {
  static const RE2 pass(pass_pattern, byte_options());
  return RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), pass);
}

std::string shorten_line(std::string_view line, std::size_t bytes) {
  if (line.size() <= bytes) return std::string(line);
  constexpr std::string_view gap = " [...] ";
  const std::size_t part = (bytes - 2 * gap.size()) / 3;
  const std::size_t tail = line.size() - part;
  // The start is shown anyway, so what it names does not need the middle part.
  const std::size_t found = find_trouble(line.substr(part / 2));
  const std::size_t middle = found == std::string_view::npos ? 0 : found + part / 2 - part / 3;
  std::string shown;
  if (middle <= part) {
    shown.append(utf8_prefix(line, 2 * part)).append(gap).append(from_character(line, tail));
  } else if (middle + part >= tail) {
    shown.append(utf8_prefix(line, part)).append(gap).append(from_character(line, tail - part));
  } else {
    shown.append(utf8_prefix(line, part)).append(gap);
    shown.append(utf8_prefix(from_character(line, middle), part)).append(gap);
    shown.append(from_character(line, tail));
  }
  return shown;
}

}  // namespace assay
