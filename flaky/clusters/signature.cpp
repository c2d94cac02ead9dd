#include "flaky/clusters/signature.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "corpus/logs/gist.h"
#include "corpus/logs/log_lines.h"
#include "corpus/logs/normalise.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr double least_line_similarity = 0.8;
constexpr std::size_t signature_line_bytes = 400;
constexpr std::size_t last_lines = 4;

bool holds(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

std::vector<std::string> all_of_pattern(std::string_view text, const RE2& pattern) {
  re2::StringPiece rest(text.data(), text.size());
  std::vector<std::string> found;
  for (std::string one; RE2::FindAndConsume(&rest, pattern, &one);) found.push_back(one);
  return found;
}

bool names_a_test(std::string_view line) {
  static const RE2 test(R"(^(●|✕|✗|✘|✖|not ok|--- FAIL|FAIL|Failed |rspec |\d+\) )|)"
                        R"(\bFAILED\b|<<< (FAILURE|ERROR)|\*\*\*Failed)");
  return holds(line, test);
}

// What any job prints when it is stopped, or any program before its real error.
bool is_boilerplate(std::string_view line) {
  static const RE2 common(R"(operation was cancell?ed|exceeded the maximum execution time|)"
                          R"(The action .* has timed out|^Traceback \(most recent)");
  return holds(line, common);
}

std::string masked(const std::string& line) {
  // "got 503" is a status, but "got 3" is a count that varies.
  static const RE2 count(R"(\b(got|returned) \d\d?\b)");
  static const RE2 temporary(R"(\btmp[\w.]{6,})");
  std::string text = with_placeholders(line);
  RE2::GlobalReplace(&text, count, "\\1 0");
  RE2::GlobalReplace(&text, temporary, "ID");
  return text;
}

// What masking hides, though it tells two failures apart.
std::vector<std::string> hidden_names(const std::string& line) {
  static const RE2 host(R"(://(?:[^/\s@]*@)?([A-Za-z][\w.-]*\w))");
  static const RE2 numbered_test(R"(\b([Tt]est\w*[A-Za-z_]\d{1,3})\b)");
  std::vector<std::string> names = all_of_pattern(line, numbered_test);
  for (const std::string& each : all_of_pattern(line, host)) names.push_back(normalise_log(each));
  return names;
}

void add_line(FailureSignature& signature, std::set<std::string>& seen, std::string_view original) {
  static const RE2 word(R"(([\pL\pN_]+(?:[.-][\pL\pN_]+)*))");
  static const RE2 name(R"([_.1-9]|[a-z][A-Z]|^E[A-Z]{4,}$|^SIG[A-Z]+$)");
  static const RE2 quoted(R"re(['"`]([^'"`\s]+)['"`])re");
  const std::string line = shorten_line(original, signature_line_bytes);
  const std::string text = masked(line);
  std::vector<std::string> names = hidden_names(line);
  if (!seen.insert(text + '\n' + join(names, " ")).second) return;
  const bool is_test = names_a_test(line);
  std::vector<std::uint64_t> words;
  for (const std::string& each : all_of_pattern(text, word)) {
    words.push_back(stable_hash(each));
    if (is_test || holds(each, name)) names.push_back(each);
  }
  for (const std::string& each : all_of_pattern(text, quoted)) names.push_back(each);
  for (const std::string& each : names) signature.names.push_back(stable_hash(each));
  signature.words.push_back(token_set(std::move(words)));
  signature.lines.emplace_back(line.starts_with("##[error]") ? line.substr(9) : line);
}

bool covers(const FailureSignature& a, const FailureSignature& b) {
  return std::ranges::all_of(b.words, [&](const TokenSet& line) {
    return std::ranges::any_of(a.words, [&](const TokenSet& other) {
      return line == other || jaccard(line, other) >= least_line_similarity;
    });
  });
}

}  // namespace

FailureSignature signature_of(std::string_view excerpt) {
  std::vector<ExcerptLine> lines = possible_causes(lines_of_log(excerpt));
  std::erase_if(lines, [](const ExcerptLine& line) { return line.text.starts_with("[... "); });
  const auto tells = [](const ExcerptLine& line) {
    return is_specific(line.signal) && !is_boilerplate(line.text);
  };
  FailureSignature signature;
  signature.names_an_error = std::ranges::any_of(lines, tells);
  if (signature.names_an_error) {
    std::erase_if(lines, [&](const ExcerptLine& line) { return !tells(line); });
    std::ranges::stable_sort(lines, std::greater{}, [](const ExcerptLine& line) {
      return std::pair(names_a_test(line.text), line.signal);
    });
  } else if (lines.size() > last_lines) {
    lines.erase(lines.begin(), lines.end() - last_lines);
  }
  std::set<std::string> seen;
  for (const ExcerptLine& line : lines) add_line(signature, seen, line.text);
  signature.names = token_set(std::move(signature.names));
  Sha256 key;
  for (const std::string& text : seen) key.add_field(text);
  signature.key = key.finish();
  return signature;
}

bool are_alike(const FailureSignature& a, const FailureSignature& b) {
  return a.key == b.key || (a.names == b.names && covers(a, b) && covers(b, a));
}

}  // namespace assay::flaky
