#include "corpus/labels.h"

#include <algorithm>
#include <array>

#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::string_view numbered_prefix = "label_";

// As transformers names the labels of a model that was given no names.
bool is_numbered_name(std::string_view folded) {
  return folded.size() > numbered_prefix.size() && folded.starts_with(numbered_prefix) &&
         std::ranges::all_of(folded.substr(numbered_prefix.size()), is_digit);
}

}  // namespace

std::optional<TaskKind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(task_kind_names, name);
  if (found == task_kind_names.end()) return std::nullopt;
  return static_cast<TaskKind>(found - task_kind_names.begin());
}

std::string label_key(std::string_view spelling) {
  if (is_label_set(spelling)) return map_members(spelling, label_key);
  constexpr std::string_view fasttext_prefix = "__label__";
  spelling = trim(spelling);
  if (spelling.starts_with(fasttext_prefix)) spelling.remove_prefix(fasttext_prefix.size());
  std::string key = fold_case(spelling);
  if (key == "true") return "1";
  if (key == "false") return "0";
  if (is_numbered_name(key)) return key.substr(numbered_prefix.size());
  if (const std::size_t point = key.find_last_not_of('0'); key.ends_with('0') &&
                                                           point != key.npos && point > 0 &&
                                                           key[point] == '.' && parse_number(key)) {
    key.resize(point);
  }
  // At either end, a hyphen is a sign.
  for (std::size_t at = 1; at + 1 < key.size(); ++at) {
    if (key[at] == ' ' || key[at] == '-') key[at] = '_';
  }
  return key;
}

std::string_view without_marks(std::string_view answer) {
  const bool has_one_star = std::ranges::count(answer, '*') == 1;  // As in the grade A*.
  for (std::size_t before = answer.npos; answer.size() != before;) {
    before = answer.size();
    answer = trim(answer);
    // A model may copy the bullet of the prompt's list.
    for (const std::string_view bullet : {"- ", "\u2022 "}) {
      if (answer.starts_with(bullet) && !parse_number(answer.substr(bullet.size())))
        answer.remove_prefix(bullet.size());
    }
    for (const std::string_view mark :
         {"\"",     "'",      "`",      "*",      "_",      "$",      "[",
          "]",      "(",      ")",      "<",      ">",      "\u201C", "\u201D",
          "\u2018", "\u2019", "\u00AB", "\u00BB", "\u300C", "\u300D"}) {
      // A bracket that closes one within belongs to the label.
      if (mark == ")" && answer.find('(') != answer.npos) continue;
      if (mark == "*" && has_one_star) continue;
      if (answer.starts_with(mark)) answer.remove_prefix(mark.size());
      if (answer.ends_with(mark)) answer.remove_suffix(mark.size());
    }
    for (const std::string_view stop : {".", "!", ",", ";", ":", "\u3002"}) {
      if (answer.ends_with(stop)) answer.remove_suffix(stop.size());
    }
  }
  return answer;
}

bool means_nothing(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr std::array marks{"nan"sv,   "NaN"sv,     "NAN"sv,    "NA"sv,     "N/A"sv,  "n/a"sv,
                             "None"sv,  "null"sv,    "NULL"sv,   "<NA>"sv,   "#N/A"sv, "#NV"sv,
                             "#REF!"sv, "#VALUE!"sv, "#NAME?"sv, "#DIV/0!"sv};
  return text.empty() || std::ranges::find(marks, text) != marks.end();
}

std::optional<std::string> mapped_label(const LabelMap& map, std::string_view spelling) {
  if (map.empty()) return std::nullopt;
  const std::string folded = fold_case(trim(spelling));
  for (const auto& [from, to] : map) {
    if (fold_case(from) == folded) return to;
  }
  // LABEL_1=2 must leave a gold 1 alone.
  const std::string key = label_key(spelling);
  for (const auto& [from, to] : map) {
    if (!is_numbered_name(fold_case(from)) && label_key(from) == key) return to;
  }
  return std::nullopt;
}

std::string LabelOptions::mapped_answer(std::string_view spelling) const {
  const std::string own =
      mapped_label(predicted_map, spelling).value_or(std::string(trim(spelling)));
  return mapped_label(map, own).value_or(own);
}

}  // namespace assay
