#include "classifiers/label_texts.h"

#include <re2/re2.h>

#include "support/text/text.h"

namespace assay {

std::string name_in_words(std::string_view name) {
  static const RE2 word(R"(\pL\pM*\pL|\p{Han}|\p{Hangul})");
  static const RE2 numbered(R"((label|class|cat|category|intent|topic|cluster|group|type)_?\d+)");
  const std::string key = label_key(name);
  if (!RE2::PartialMatch(key, word) || RE2::FullMatch(key, numbered)) return "";

  static const RE2 hump(R"((\p{Ll})(\p{Lu}))");
  static const RE2 gap(R"(^__label__|[_\-./:\s]+)");
  static const RE2 small_letter(R"(\p{Ll})");
  std::string words(name);
  const bool is_shouted = !RE2::PartialMatch(words, small_letter);
  RE2::GlobalReplace(&words, hump, R"(\1 \2)");
  RE2::GlobalReplace(&words, gap, " ");
  return std::string(trim(is_shouted ? fold_case(words) : words));
}

std::string label_text(const Task& task, const std::string& name) {
  const Label* label = task.find_label(name);
  if (label == nullptr || label->description.empty()) return name_in_words(name);
  // A numbered label has its other name there.
  const bool is_a_name = label->description.find(' ') == std::string::npos;
  return is_a_name ? name_in_words(label->description) : label->description;
}

}  // namespace assay
