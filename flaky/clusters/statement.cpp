#include "flaky/clusters/statement.h"

#include <re2/re2.h>

#include <array>

#include "corpus/logs/rewrite_rule.h"
#include "support/text/text.h"

namespace assay::flaky {

std::string statement_in(const std::vector<std::string>& head) {
  // Who imported a module, and the address that was asked of a host, differ from test to test.
  static const std::array<RewriteRule, 5> rewrites{{
      {R"(^(Caused by|\[cause\]): |^failed on (setup|teardown) with "|^collection failure )", ""},
      {R"(((?:Cannot find|Failed to resolve) \w+ ['"][^'"]+['"]) (?:imported )?from .*)", "\\1"},
      {R"((No module named '\w+)\.[\w.]+')", "\\1'"},
      {R"(\burl: /\S*)", "url"},
      {R"(<[\w.]+ (object )?at 0x\w+>|\b[\w.$]+@[0-9a-f]{5,8}\b)", "0"},
  }};
  static const RE2 only_a_class(R"([\w.:$\\]+(Error|Exception)|collection failure)", RE2::Latin1);
  if (head.empty()) return "";
  const bool has_cause =
      head.back().starts_with("Caused by: ") || head.back().starts_with("[cause]");
  std::string statement = has_cause ? head.back() : head.front();
  for (std::size_t at = 1; !has_cause && at < head.size(); ++at) {
    if (!statement.ends_with(':') && !RE2::FullMatch(statement, only_a_class)) break;
    statement += ' ' + head[at];
  }
  return rewritten(std::move(statement), rewrites);
}

std::string without_values(std::string statement) {
  static const std::array<RewriteRule, 6> rewrites{{
      {R"((^|\W)[bur]?(?:'[^']*'|"[^"]*"|`[^`']*[`']|\xE2\x80\x98.*?\xE2\x80\x99))", "\\1 "},
      {R"(\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>)", " "},
      {R"(\{.*\}|\[.*\])", " "},
      {R"([\w.@~+-]*[/\\][\w./\\@~+-]*)", " "},
      {R"(\b\w+(?:[._-]\w+)+|\b\w*\d\w*)", " "},
      {R"(\b\w*[a-z][A-Z]\w*|\b[A-Z]{2,}\b)", " "},
  }};
  return squeeze_space(rewritten(std::move(statement), rewrites));
}

bool is_assertion_or_timeout(const std::string& statement) {
  static const RE2 stock(
      R"((?i)assert|\bexpect|\bshould\b|comparison|not equal|\bgot\b.*\bwant|mismatch|snapshot|)"
      R"(\btest time|timeout of \S+ (exceeded|for a)|^\W*(\w+: )?(timeout|timed out)\b|)"
      R"(was not invoked|timeout \S+ exceeded|waiting for|\(suite\))",
      RE2::Latin1);
  return RE2::PartialMatch(statement, stock);
}

bool is_failed_import(const std::string& statement) {
  static const RE2 import(R"((?i)no module named|cannot (find (module|package)|load such|import)|)"
                          R"(ClassNotFoundException|NoClassDefFoundError|(Import|\bLoad)Error)",
                          RE2::Latin1);
  return RE2::PartialMatch(statement, import);
}

bool is_said_of_any_fault(const std::string& statement) {
  static const RE2 null(
      R"(NoneType|NilClass|Null(Pointer|Reference)|\b(null|nil|None)\b|of undefined|)"
      R"(undefined is not)",
      RE2::Latin1);
  return is_assertion_or_timeout(statement) || RE2::PartialMatch(statement, null);
}

}  // namespace assay::flaky
