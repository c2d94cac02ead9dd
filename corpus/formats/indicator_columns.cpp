#include "corpus/formats/indicator_columns.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "corpus/formats/annotation_columns.h"
#include "corpus/formats/columns.h"
#include "corpus/formats/label_cells.h"
#include "corpus/label_sets.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

// The name without the words that `pattern` has round it. Empty if it has none.
std::string label_within(std::string_view name, const RE2& pattern) {
  std::string after_prefix;
  std::string before_suffix;
  RE2::FullMatch(std::string(trim(name)), pattern, &after_prefix, &before_suffix);
  return after_prefix + before_suffix;
}

std::string label_of_gold_column(std::string_view name) {
  static const RE2 gold(
      R"((?i)(?:y_true|true|gold|labels?|y)[_. ](.+)|(.+)[_. ](?:true|gold|label))");
  const std::string label = label_within(name, gold);
  return label.empty() ? std::string(trim(name)) : label;
}

bool may_be_a_label(const Field& field) {
  static const RE2 bookkeeping(
      "(?:.*_)?(?:id|idx|index|row|fold|seed|run|repeat|epoch|weights?|confidence|correct)");
  const std::string key = column_key(field.name);
  return indicator_in(field.value) && role_of(key) == Role::slice &&
         !RE2::FullMatch(key, bookkeeping);
}

bool has_gold_column(const Record& record) {
  return std::ranges::any_of(record.fields, [](const Field& field) {
    return role_of(column_key(field.name)) == Role::other_gold;
  });
}

}  // namespace

IndicatorColumns::IndicatorColumns(std::string file, const LabelOptions& labels,
                                   const std::vector<std::string>& other_columns,
                                   bool of_predictions)
    : place_{std::move(file)}, labels_(&labels), of_predictions_(of_predictions) {
  for (const std::string& name : other_columns) other_keys_.insert(column_key(name));
}

void IndicatorColumns::take_named(const Record& first) {
  for (const std::string& name : labels_->columns) {
    const auto found = std::ranges::find(first.fields, column_key(name),
                                         [](const Field& field) { return column_key(field.name); });
    if (found == first.fields.end())
      throw Error(place_,
                  fmt::format("there is no column \"{}\", which --label-column names", name));
    by_name_[std::string(found->name)] = {Side::gold, label_of_gold_column(found->name)};
  }
}

// Unless the task is known to be multi, only a table that has nothing else shows that none of the
// columns is the label by itself.
void IndicatorColumns::find_in_corpus(const Record& first) {
  static const RE2 numbered(R"(label_?\d+)");  // As annotators' columns may be.
  const bool is_multi = labels_->kind == TaskKind::multi;
  bool is_clear = !labels_->stated_kind();
  std::size_t filled = 0;
  std::size_t count = 0;
  for (const Field& field : first.fields) {
    const std::string key = column_key(field.name);
    const Role role = role_of(key);
    Indicator& column = by_name_[std::string(field.name)];
    if (other_keys_.contains(key) || key == "text" || key == "sample_weight" ||
        names_an_annotator(key) || is_annotation_column(key))
      continue;
    if (key.starts_with("column_") && trim(field.value).empty()) continue;  // It has no name.
    const bool is_flag = indicator_in(field.value).has_value();
    const bool is_free = role == Role::slice || role == Role::text || role == Role::suspected_gold;
    if (is_free && (is_flag || (role == Role::slice && trim(field.value).empty()))) {
      column = {Side::gold, label_of_gold_column(field.name)};
      ++count;
      filled += is_flag ? 1 : 0;
    } else if (role == Role::suspected_gold) {
      return by_name_.clear();
    }
    if (role == Role::suspected_gold || RE2::FullMatch(key, numbered) ||
        (role == Role::slice && column.side == Side::none))
      is_clear = false;
  }
  if (is_multi ? count < 2 : !is_clear || count < 3 || filled == 0) by_name_.clear();
  takes_new_keys_ = true;
}

void IndicatorColumns::find_in_predictions(const Record& first) {
  static const RE2 answer(
      R"((?i)(?:y_pred|pred|predicted|prediction)[_. ](.+)|(.+)[_. ](?:pred|predicted|prediction))");
  static const RE2 chance(
      R"((?i)(?:prob|proba|probability|score|p)[_. ](.+)|(.+)[_. ](?:prob|proba|probability|score))");
  std::map<std::string, Indicator, std::less<>> found;
  std::map<std::string, std::string> unmatched;  // Columns of answers, by their label's key.
  for (const Field& field : first.fields) {
    for (const auto& [side, pattern] :
         {std::pair(Side::answer, &answer), {Side::chance, &chance}}) {
      const std::string label = label_within(field.name, *pattern);
      if (!label.empty() && found.emplace(field.name, Indicator{side, label}).second)
        unmatched[label_key(label)] = field.name;
    }
  }
  std::size_t golds = 0;
  for (const Field& field : first.fields) {
    const std::string label = label_of_gold_column(field.name);
    const bool is_flag =
        indicator_in(field.value) || trim(field.value).empty() || number_in(field) == -1.0;
    if (found.contains(field.name) || !is_flag || unmatched.erase(label_key(label)) == 0) continue;
    found[std::string(field.name)] = {Side::gold, label};
    ++golds;
  }
  if (golds < 2) return;
  for (const Field& field : first.fields) {
    if (found.contains(field.name) || !labels_->columns.empty() || !may_be_a_label(field)) continue;
    throw Error(
        place_,
        fmt::format("\"{}\" may be a label's column of 0 and 1, but has no answers beside it",
                    field.name),
        {"add pred_" + label_of_gold_column(field.name),
         "or, if it is no label, name each one that is with a --label-column"});
  }
  for (const auto& [key, name] : unmatched) {
    if (found[name].side == Side::answer)
      throw Error(place_, fmt::format("\"{}\" has no column of gold labels beside it", name),
                  {"add one of 0 and 1, or rename it"});
    found.erase(name);
  }
  by_name_.merge(found);
}

bool IndicatorColumns::is_on(const Field& field) const {
  if (const std::optional<bool> flag = indicator_in(field.value)) return *flag;
  if (trim(field.value).empty()) return false;
  throw Error(place_,
              fmt::format(R"("{}" is read as a label's column of 0 and 1, but has: {})", field.name,
                          utf8_prefix(field.value, 40)),
              {"name each label's column with a --label-column of its own, or the one column of "
               "labels with one"});
}

Record IndicatorColumns::fold(const Record& record) {
  place_.line = record.line;
  if (by_name_.empty()) {
    take_named(record);
    if (of_predictions_ && !has_gold_column(record)) find_in_predictions(record);
    if (!of_predictions_ && by_name_.empty() && !has_gold_column(record)) find_in_corpus(record);
    if (by_name_.empty()) labels_ = nullptr;
    if (by_name_.empty()) return record;
  }
  fields_.clear();
  std::vector<std::string> gold;
  std::optional<std::vector<std::string>> answers;
  Json chances = Json::object();
  Json answered_chances = Json::object();
  bool answers_are_chances = false;
  bool is_unlabelled = false;
  bool has_blank = false;
  for (const Field& field : record.fields) {
    auto found = by_name_.find(field.name);
    if (found == by_name_.end() && takes_new_keys_ &&
        role_of(column_key(field.name)) == Role::slice && indicator_in(field.value))
      found = by_name_.emplace(field.name, Indicator{Side::gold, label_of_gold_column(field.name)})
                  .first;
    const Side side = found == by_name_.end() ? Side::none : found->second.side;
    if (side == Side::none) {
      fields_.push_back(field);
      continue;
    }
    const std::string& label = found->second.label;
    const std::optional<double> number = number_in(field);
    if (side == Side::gold) {
      // Where zeros are written out, a blank is no zero.
      has_zeros_ |= indicator_in(field.value) == false;
      has_blank |= trim(field.value).empty();
      is_unlabelled |= number == -1.0;
      if (number != -1.0 && is_on(field)) gold.push_back(label);
    } else if (side == Side::chance) {
      chances[label] = number ? Json(*number) : Json(field.value);
    } else {
      if (!answers) answers.emplace();
      answered_chances[label] = number;
      answers_are_chances |= number > 0.0 && number < 1.0;
      if (!answers_are_chances && is_on(field)) answers->push_back(label);
    }
  }
  const auto add = [&](std::size_t at, std::string_view name, std::string text) {
    fields_.push_back({name, Field::Type::text, texts_.at(at) = std::move(text)});
  };
  if (has_blank && blank_line_ == 0) blank_line_ = record.line;
  if (has_zeros_ && blank_line_ > 0 && !labels_->skip_unlabelled) {
    throw Error(Place{place_.file, blank_line_},
                "a label's cell is blank, where others have 0 or 1",
                {"fill it in, or leave such rows out with --skip-unlabelled"});
  }
  add(0, "label", is_unlabelled || (has_blank && has_zeros_) ? "" : label_set(gold));
  if (answers && !answers_are_chances) add(1, "predicted", label_set(*answers));
  if (answers_are_chances) chances = answered_chances;
  if (!chances.empty()) add(2, "probabilities", dump_json(chances));
  return {record.line, fields_, false, record.delimiter};
}

}  // namespace assay
