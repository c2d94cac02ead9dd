#include "flaky/quarantine/script_scanner.h"

#include <cctype>

#include "flaky/quarantine/source_lines.h"
#include "support/error.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

bool in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c > 127; }
bool closes(char c) { return c == ')' || c == ']' || c == '}'; }
Error unreadable() { return Error("the call that declares it could not be read"); }

}  // namespace

char ScriptScanner::current() const {
  if (at_ >= source_.size()) throw unreadable();
  return source_[at_];
}

void ScriptScanner::skip_blanks() {
  for (;;) {
    if (is_space(current())) {
      ++at_;
    } else if (source_.substr(at_).starts_with("//")) {
      at_ = next_line_start(source_, at_);
    } else if (source_.substr(at_).starts_with("/*")) {
      at_ = std::min(source_.find("*/", at_ + 2), source_.size()) + 2;
    } else {
      return;
    }
  }
}

void ScriptScanner::skip_string() {
  const char quote = source_[at_++];
  while (current() != quote) {
    if (quote == '`' && source_.substr(at_).starts_with("${")) {
      ++at_;
      skip_brackets();
    } else {
      at_ += current() == '\\' ? 2 : 1;
    }
  }
  ++at_;
}

void ScriptScanner::skip_pattern() {
  bool in_class = false;
  for (++at_; in_class || current() != '/'; at_ += current() == '\\' ? 2 : 1) {
    if (current() == '\n') throw unreadable();
    if (current() == '[' || current() == ']') in_class = current() == '[';
  }
  ++at_;
}

void ScriptScanner::skip_brackets() {
  if (++depth_ > 200) throw unreadable();
  after_value_ = false;
  ++at_;
  while (!closes(take().front())) {
  }
  --depth_;
}

std::string_view ScriptScanner::take() {
  skip_blanks();
  const std::size_t start = at_;
  const char first = current();
  bool value = true;
  if (first == '"' || first == '\'' || first == '`') {
    skip_string();
  } else if (first == '(' || first == '[' || first == '{') {
    skip_brackets();
  } else if (first == '/' && !after_value_) {
    skip_pattern();
  } else if (in_word(first)) {
    while (in_word(current())) ++at_;
    value = source_.substr(start, at_ - start) != "return";
  } else {
    ++at_;
    value = false;
  }
  after_value_ = value;
  return source_.substr(start, at_ - start);
}

bool ScriptScanner::enter(char bracket) {
  skip_blanks();
  if (current() != bracket) return false;
  ++at_;
  after_value_ = false;
  return true;
}

void ScriptScanner::skip_expression() {
  for (skip_blanks(); current() != ',' && !closes(current()); skip_blanks()) take();
}

}  // namespace assay::flaky
