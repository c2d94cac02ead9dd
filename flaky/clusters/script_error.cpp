#include "flaky/clusters/script_error.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <vector>

#include "corpus/logs/log_lines.h"
#include "corpus/logs/rewrite_rule.h"
#include "flaky/clusters/statement.h"
#include "flaky/clusters/trace_frames.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// How surely a line is the error itself.
enum class Rank : std::uint8_t { none, trouble, diagnostic, failure, under_banner, cause, thrown };

struct LogLine {
  std::string text;
  Signal signal = Signal::none;
};

// What CTest, Maven, npm and the CI put before a program's own line.
std::string without_tags(std::string_view line) {
  static const std::array<RewriteRule, 3> tags{{
      {R"(^(\d+: +|##\[error\]|\[(ERROR|FATAL)\] +|npm (error|ERR!) |E {3,}|# ))", ""},
      {R"(^test \S+ \.\.\. )", ""},
      {R"(^.*\.sh: line \d+: +\d+ (Killed|Aborted|Terminated|Bus error|Segmentation fault|)"
       R"([\w ]+ limit exceeded).*)",
       "\\1"},
  }};
  return std::string(trim(rewritten(shorten_line(line, 600), tags)));
}

// It names the test that failed, and the error follows.
bool is_banner(const std::string& line) {
  static const RE2 banner(R"(^(\xE2\x97\x8F|\xE2\x9C\x96) +\S|^Failure/Error:|: Failure$|)"
                          R"(panicked at \S+$|^Error Trace:)",
                          RE2::Latin1);
  static const RE2 notice(R"(Console$|Warning|failing tests:)");
  return RE2::PartialMatch(line, banner) && !RE2::PartialMatch(line, notice);
}

// The words of the CI and of the test runner, tallies, quoted source and frames.
bool is_framing(const std::string& line) {
  static const RE2 framing(
      R"(^(\[Pipeline\]|\[INFO\]|\[\.\.\. |##\[|\xE2[\x84\x96\x97\x9C]|>? *\d* *\||at |not ok |)"
      R"(--- FAIL|FAIL\b|FAILED |Traceback |Failed examples|Failures:|rspec \S+ #|\d+\) |\[ +FAILED|)"
      R"(The following tests|COMPILATION ERROR|Test Suites:|Tests:|note: |Errors while|Use "--rerun|Caused by:$))"
      R"(|^[^A-Za-z]*$|\(FAILED - \d+\)$|\.\.\. FAILED$|<<< (FAILURE|ERROR)|\*\*\*Failed|)"
      R"(^\d+ - \S+ \(|FAILED +\[ *\d+%\]$|^FAILED$|^[-=_+]{3})",
      RE2::Latin1);
  if (RE2::PartialMatch(line, framing)) return true;
  const std::optional<TraceFrame> frame = trace_frame(line, "");
  return frame && frame->message.empty();
}

Rank rank_of(const LogLine& line, bool follows_banner, bool precedes_failed_test) {
  static const RE2 thrown(
      R"(^(Caused by: )?([\w.$:\\]*(Error|Exception)\b( \[\w+\])? ?:|panic: |fatal error: ))",
      RE2::Latin1);
  static const RE2 diagnostic(R"(^\S+:(\d+:\d+:|\[\d+,\d+\]| line \d+:) |^[\w.-]+: \(\d+\) )");
  static const RE2 remark(R"(: (note|help|info)\b)");
  static const RE2 trouble(R"((?i)\b(status|exit\w*|signal|sig[a-z]{3,4}|abort\w*|terminat\w+|)"
                           R"(errors?|fail\w*|wrong|invalid|missing|not found|denied|exceeded)\b)");
  if (RE2::PartialMatch(line.text, thrown)) return Rank::thrown;
  if (line.signal == Signal::cause) return Rank::cause;
  if (follows_banner) return Rank::under_banner;
  if (line.signal == Signal::failure) return Rank::failure;
  if (RE2::PartialMatch(line.text, remark)) return Rank::none;
  if (precedes_failed_test || RE2::PartialMatch(line.text, diagnostic)) return Rank::diagnostic;
  return RE2::PartialMatch(without_values(line.text), trouble) ? Rank::trouble : Rank::none;
}

}  // namespace

bool is_log_of_a_script(std::string_view text) {
  static const RE2 mark(
      R"((?m)^(\$ [a-z./]\S* |##\[(group|error)\]|\[Pipeline\] |Finished: (FAILURE|ABORTED)|)"
      R"(ERROR: (Job failed|script returned)|The command ".*" (failed and )?exited with))",
      RE2::Latin1);
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), mark);
}

std::optional<std::string> error_of_script(std::string_view log) {
  static const RE2 failed_test(R"(^(not ok |--- FAIL|FAIL\t))");
  std::vector<LogLine> lines;
  for (const ExcerptLine& line : lines_of_log(log)) {
    // A command or a pass stays as a blank, so that what is before it is not beside what is after.
    lines.push_back({may_be_a_cause(line) ? without_tags(line.text) : "", line.signal});
  }
  std::optional<std::string> error;
  Rank best = Rank::none;
  bool follows_banner = false;
  bool has_gone_on = false;  // To another command, so that the best so far did not stop the script.
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const LogLine& line = lines[at];
    has_gone_on |= line.signal == Signal::command;
    if (line.signal == Signal::command) follows_banner = false;
    if (is_banner(line.text)) {
      follows_banner = true;
      continue;
    }
    if (line.signal == Signal::generic || is_framing(line.text)) continue;
    const LogLine next = at + 1 < lines.size() ? lines[at + 1] : LogLine{};
    const Rank rank = rank_of(line, std::exchange(follows_banner, false),
                              RE2::PartialMatch(next.text, failed_test));
    if (rank <= best && !(has_gone_on && rank >= Rank::diagnostic)) continue;
    has_gone_on = false;
    best = rank;
    error = statement_in({line.text, next.text});
  }
  return error;
}

}  // namespace assay::flaky
