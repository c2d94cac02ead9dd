#pragma once

#include <re2/re2.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace assay {

// For source files that mask text. Patterns match bytes, since a log need not be valid UTF-8.
struct RewriteRule {
  RewriteRule(const char* text, const char* by) : pattern(text, RE2::Latin1), replacement(by) {}

  RE2 pattern;
  const char* replacement;
};

// Applies each rule throughout the text, in turn.
inline std::string rewritten(std::string text, std::span<const RewriteRule> rules) {
  for (const RewriteRule& rule : rules) RE2::GlobalReplace(&text, rule.pattern, rule.replacement);
  return text;
}

// Adds each match of the pattern's one group that `found` lacks.
inline void collect(const std::string& text, const RE2& pattern, std::vector<std::string>& found) {
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) {
    if (std::ranges::count(found, match) == 0) found.push_back(match);
  }
}

}  // namespace assay
