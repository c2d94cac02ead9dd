#include "corpus/logs/gist.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "corpus/logs/log_lines.h"
#include "corpus/logs/normalise.h"
#include "corpus/logs/rewrite_rule.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t line_bytes = 300;
constexpr std::size_t cause_lines = 6;
constexpr std::size_t trouble_lines = 24;
constexpr std::size_t last_lines = 6;
constexpr std::size_t quoted_lines = 3;

// Up to `most` lines that differ once masked. Of more, the first and the last tell most.
std::string masked_text(const std::vector<ExcerptLine>& lines, std::size_t most,
                        std::vector<std::string_view>* kept = nullptr) {
  std::unordered_set<std::string> seen;
  std::vector<std::pair<std::string_view, std::string>> distinct;
  for (const ExcerptLine& line : lines) {
    std::string masked = with_placeholders(shorten_line(line.text, line_bytes));
    if (seen.insert(masked).second) distinct.emplace_back(line.text, std::move(masked));
  }
  if (distinct.size() > most)
    distinct.erase(distinct.begin() + most / 2, distinct.end() - most / 2);
  std::string text;
  for (const auto& [original, masked] : distinct) {
    text.append(masked).push_back('\n');
    if (kept != nullptr) kept->push_back(original);
  }
  return text;
}

}  // namespace

std::string with_placeholders(std::string_view line) {
  static const std::array<RewriteRule, 7> masks{{
      {R"(\b\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d(:\d\d)?([.,]\d+)?(Z|[+-]\d\d:?\d\d)?)?|)"
       R"(\b\d\d:\d\d:\d\d([.,]\d+)?\b)",
       "TIME"},
      {R"(\b[a-z][a-z0-9+]*://[^\s"'<>)\]]*[^\s"'<>)\]:,.])", "URL"},
      {R"((\b\d{1,3}(\.\d{1,3}){3}\b|\[[0-9a-f]*:[0-9a-f]*:[0-9a-f:]+\])(:\d+)?|\blocalhost:\d+)",
       "ADDRESS"},
      {R"(\b(\d+h)?(\d+m)?\d+(\.\d+)? ?(ns|us|ms|s|secs?|(milli)?seconds?|mins?|minutes?)\b)",
       "DURATION"},
      {R"((\b[A-Z]:)?([\w.@~+-]*[/\\]+){2,}([\w.@+-]))", "\\3"},
      {R"((\.[A-Za-z]+)(:\d+){1,2}\b)", "\\1"},
      {R"([-=_*~^#]{3,}|##\[\w+\])", " "},
  }};
  return squeeze_space(normalise_log(rewritten(std::string(line), masks)));
}

Gist gist_of(std::string_view log) {
  const std::vector<ExcerptLine> lines = lines_of_log(log);
  Signal strongest = Signal::none;
  for (const ExcerptLine& line : lines) strongest = std::max(strongest, line.signal);
  std::vector<ExcerptLine> cause;
  std::vector<ExcerptLine> trouble;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const ExcerptLine& line = lines[at];
    const bool telling =
        is_specific(strongest) ? line.signal == strongest : at + last_lines >= lines.size();
    if (telling) cause.push_back(line);
    // A message often runs on into the next line.
    const bool follows = at > 0 && is_specific(lines[at - 1].signal);
    if (telling || follows || line.signal >= Signal::generic || line.signal == Signal::hint) {
      trouble.push_back(line);
    }
  }
  Gist gist;
  gist.cause = masked_text(cause, cause_lines, is_specific(strongest) ? &gist.quotes : nullptr);
  gist.trouble = masked_text(trouble, trouble_lines);
  gist.quotes.resize(std::min(gist.quotes.size(), quoted_lines));
  return gist;
}

}  // namespace assay
