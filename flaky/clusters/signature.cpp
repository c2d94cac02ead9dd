#include "flaky/clusters/signature.h"

#include <re2/re2.h>

#include <algorithm>

#include "corpus/logs/gist.h"
#include "corpus/logs/log_lines.h"
#include "corpus/logs/normalise.h"
#include "corpus/logs/rewrite_rule.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t signature_line_bytes = 400;
constexpr std::size_t last_lines = 4;

bool holds(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), pattern);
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

// A job's line has no frames to vouch for it, so every name in it must be equal too.
std::string names_in(const std::string& line, const FailureFingerprint& print) {
  static const RE2 host(R"(://(?:[^/\s@]*@)?([A-Za-z][\w.-]*\w))");
  static const RE2 numbered_test(R"(\b([Tt]est\w*[A-Za-z_]\d{1,3})\b)");
  static const RE2 word(R"(([\pL\pN_]+(?:[.-][\pL\pN_]+)*))");
  static const RE2 name(R"([_.1-9]|[a-z][A-Z])");
  static const RE2 quoted(R"re(['"`]([^'"`\s]+)['"`])re");
  std::vector<std::string> names;
  collect(print.masked, word, names);
  if (!names_a_test(line)) std::erase_if(names, [](auto& each) { return !holds(each, name); });
  collect(print.masked, quoted, names);
  collect(line, numbered_test, names);
  std::vector<std::string> hosts;
  collect(line, host, hosts);
  for (const std::string& each : hosts) names.push_back(normalise_log(each));
  std::ranges::sort(names);
  return join(names, " ");
}

void add_line(FailureSignature& signature, std::set<std::string>& seen, std::string_view original) {
  const std::string line = shorten_line(original, signature_line_bytes);
  const FailureFingerprint print = line_fingerprint(line);
  ErrorWording error = wording_of(print, family_of(print, names_in(line, print)));
  if (!seen.insert(error.family + '\n' + error.text).second) return;
  signature.families.insert(error.family);
  signature.errors.push_back(std::move(error));
  signature.lines.emplace_back(line.starts_with("##[error]") ? line.substr(9) : line);
}

bool covers(const FailureSignature& a, const FailureSignature& b) {
  return std::ranges::all_of(b.errors, [&](const ErrorWording& error) {
    return std::ranges::any_of(a.errors,
                               [&](const ErrorWording& other) { return are_alike(error, other); });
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
  Sha256 key;
  for (const std::string& text : seen) key.add_field(text);
  signature.key = key.finish();
  return signature;
}

bool are_alike(const FailureSignature& a, const FailureSignature& b) {
  return a.key == b.key || (covers(a, b) && covers(b, a));
}

}  // namespace assay::flaky
