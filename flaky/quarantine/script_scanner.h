#pragma once

#include <cstddef>
#include <string_view>

namespace assay::flaky {

// Steps over the tokens of JavaScript or TypeScript, from a place where one starts. It throws an
// Error at an unfinished string, comment or bracket.
class ScriptScanner {
 public:
  ScriptScanner(std::string_view source, std::size_t at) : source_(source), at_(at) {}

  // Just after what was last taken.
  std::size_t at() const { return at_; }

  // A word, a string or template, a bracket with all that it holds, or one other character.
  std::string_view take();
  std::string_view peek() const { return ScriptScanner(*this).take(); }

  // Steps inside, if `bracket` comes next.
  bool enter(char bracket);

  // Up to the next comma or closing bracket.
  void skip_expression();

 private:
  char current() const;
  void skip_blanks();
  void skip_string();
  void skip_pattern();
  void skip_brackets();

  std::string_view source_;
  std::size_t at_;
  std::size_t depth_ = 0;
  bool after_value_ = false;  // Whether a slash would divide, and not start a pattern.
};

}  // namespace assay::flaky
