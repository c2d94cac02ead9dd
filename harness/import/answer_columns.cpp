#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "corpus/formats/label_cells.h"
#include "corpus/formats/rival_column.h"
#include "corpus/label_sets.h"
#include "harness/import/score_cells.h"
#include "harness/import/surveyed_columns.h"
#include "support/text/text.h"

namespace assay {
namespace {

bool is_fraction(const Field& field) {
  const std::optional<double> number = number_in(field);
  return number && *number != std::floor(*number);
}

// Such as predicted_intent or model_prediction.
bool may_name_answers(const std::string& key) {
  static const RE2 answers("pred(icted|iction)?_.+|.+_pred(icted|iction|ict|s)?|y_?hat");
  static const RE2 scores("prob|score|conf|logit");
  return RE2::FullMatch(key, answers) && !RE2::PartialMatch(key, scores);
}

bool may_name_a_list_of_scores(const std::string& key) {
  static const RE2 scores(
      "(y_|pred_|predict_|y_pred_)?(log_?)?(probs?|probas?|probabilities|scores?|logits?)");
  return RE2::FullMatch(key, scores);
}

class AnswerSurvey {
 public:
  AnswerSurvey(const std::string& file, const PredictionFileOptions& options)
      : place_{file}, options_(options) {}

  // False once more rows would tell nothing.
  bool add(const Record& record) {
    constexpr std::size_t rows_to_see = 500;
    place_.line = record.line;
    if (rows_++ == 0) name_columns(record);
    const auto field = [&](const std::string& name) {
      const auto found = std::ranges::find(record.fields, name, &Field::name);
      return found == record.fields.end() || name.empty() ? Field() : *found;
    };
    look_for_sets(field(gold_.name), field(answer_.name));
    for (Side* side : {&gold_, &answer_}) {
      const Field chosen = field(side->name);
      side->has_fractions = side->has_fractions || is_fraction(chosen);
      side->has_words =
          side->has_words || (!means_nothing(trim(chosen.value)) && !number_in(chosen));
      // "True" and "pred" may hold a probability.
      std::erase_if(side->rivals, [&](const auto& rival) {
        return side->has_words && is_fraction(field(rival.first));
      });
      for (auto& [name, rival] : side->rivals) rival.add(chosen.value, field(name).value, place_);
      if (found_.other_names.empty()) found_.other_names = ids_of_classes(chosen);
    }
    for (auto& [name, slice] : slices_) {
      if (rows_ <= rows_to_see) slice.add(field(gold_.name).value, field(name).value, place_);
    }
    for (const double score : numbers_in_list(field(list_name_))) {
      if (score < 0) found_.scale = ScoreScale::logits;
    }
    return rows_ < rows_to_see || (gold_is_listed_ && !found_.has_sets) || !gold_.rivals.empty() ||
           !answer_.rivals.empty();
  }

  SurveyedColumns conclusion() && {
    reconcile(gold_, options_.label_column, "gold label", "--label-column");
    reconcile(answer_, options_.predicted_column, "prediction", "--predicted-column");
    if (!found_.has_sets && answer_.has_fractions && !answer_.has_words && !gold_.has_fractions) {
      found_.lone_score = answer_.name;
      found_.by_name[answer_.name] = {Use::one_slice, 0, answer_.name};
    }
    for (const auto& [name, slice] : slices_) {
      if (answer_.name.empty() && slice.share_of_labels() >= 0.9 && slice.echoes_labels())
        found_.like_answers = name;
    }
    return std::move(found_);
  }

 private:
  struct Side {
    std::string name;
    std::map<std::string, RivalColumn> rivals;
    bool has_fractions = false;
    bool has_words = false;
  };

  // Until one has several, lists may be mere wrapping.
  void look_for_sets(const Field& gold, const Field& answer) {
    found_.has_sets |= options_.labels.kind == TaskKind::multi;
    if (found_.has_sets) return;
    const std::string label = label_in(gold, place_, options_.labels);
    gold_is_listed_ |= is_label_set(label) || is_pair_of_indicators(label);
    if (!gold_is_listed_) return;
    const bool holds_scores = answer.value.find('{') != answer.value.npos;
    found_.has_sets =
        label == "[1,1]" || members_of(label).size() > 1 ||
        (!holds_scores && members_of(label_in(answer, place_, options_.labels)).size() > 1);
  }

  void name_columns(const Record& first) {
    choose(first, Use::label, gold_);
    look_for_sets(
        gold_.name.empty() ? Field() : *std::ranges::find(first.fields, gold_.name, &Field::name),
        {});
    const auto is_weights = [&](const Field& field) {
      return holds_weights(field.name, options_.table);
    };
    if (const TableOptions& table = options_.table; !table.weight_column.empty() &&
                                                    !table.unweighted &&
                                                    std::ranges::none_of(first.fields, is_weights))
      throw Error(place_, fmt::format("there is no column \"{}\", which --weight-column names",
                                      table.weight_column));
    std::vector<std::string> possible_answers;
    std::size_t chance_columns = 0;
    for (const Field& field : first.fields) {
      const std::string name(field.name);
      const std::string key = column_key(name);
      const Column column = found_.column(name, options_);
      // Beside a gold list, a list of whole numbers is one of labels.
      const bool is_beside_list =
          column.role == Use::predicted && (gold_is_listed_ || found_.has_sets);
      const bool may_be_scores =
          is_beside_list
              ? field.value.find('.') != field.value.npos && pipeline_scores(field).empty()
              : column.role == Use::predicted || may_name_a_list_of_scores(key);
      if (list_name_.empty() && may_be_scores &&
          (numbers_in_list(field).size() > 1 ||
           ((column.role != Use::predicted || is_beside_list) &&
            trim(field.value).starts_with('{')))) {
        found_.by_name[list_name_ = name] = {Use::probabilities};
        if (key.find("log") != key.npos) found_.scale = ScoreScale::logits;
      }
      if (column.role == Use::one_slice && may_name_answers(key)) possible_answers.push_back(name);
      if (column.role == Use::one_slice) slices_[name];
      if (column.role == Use::one_probability) ++chance_columns;
    }
    choose(first, Use::predicted, answer_);
    if (!answer_.name.empty() || !options_.predicted_column.empty()) return slices_.clear();
    if (possible_answers.size() == 1) {
      found_.by_name[answer_.name = possible_answers.front()] = {Use::predicted};
    } else if (chance_columns < 2 && list_name_.empty()) {
      refuse_answers_under_a_gold_name();
    }
  }

  void choose(const Record& first, Use role, Side& side) const {
    std::size_t best = SIZE_MAX;
    for (const Field& field : first.fields) {
      const Column column = found_.column(field.name, options_);
      const bool is_displaced =
          column.role == Use::unused && prediction_column(field.name).role == role;
      if (column.role == role || is_displaced) side.rivals[std::string(field.name)];
      if (column.role == role && column.rank < std::exchange(best, std::min(best, column.rank)))
        side.name = field.name;
    }
    side.rivals.erase(side.name);
  }

  // A pipeline calls its answer "label", and a test calls it "actual".
  void refuse_answers_under_a_gold_name() const {
    for (const auto& [name, rival] : gold_.rivals) {
      const auto is_answer = [](const std::string& each) {
        return column_key(each) == "label" || column_key(each) == "actual";
      };
      const bool other_is_answer = is_answer(name) || !options_.label_column.empty();
      if (is_doubtful_gold(name) && !is_answer(gold_.name)) continue;
      if ((!is_answer(name) && !is_answer(gold_.name)) || column_key(name).starts_with("label_"))
        continue;
      throw Error(
          place_,
          fmt::format(
              R"(cannot tell which of "{}" and "{}" is the gold label, and which the prediction)",
              gold_.name, name),
          {fmt::format("say so, as in --label-column {} --predicted-column {}",
                       other_is_answer ? gold_.name : name, other_is_answer ? name : gold_.name)});
    }
  }

  void reconcile(const Side& side, const std::string& choice, const char* what, const char* flag) {
    for (const auto& [name, rival] : side.rivals) {
      const bool is_sure =
          &side == &answer_ || !is_doubtful_gold(name) || is_doubtful_gold(side.name);
      const bool is_candidate = choice.empty() && (is_sure || rival.share_of_labels() >= 0.5);
      for (const auto& [other, label] : is_candidate ? rival.reconcile(side.name, name, what, flag)
                                                     : rival.renaming().value_or(LabelMap())) {
        found_.other_names.insert(found_.other_names.end(), {{other, label}, {label, other}});
      }
    }
  }

  Place place_;
  const PredictionFileOptions& options_;
  std::size_t rows_ = 0;
  Side gold_;
  Side answer_;
  std::map<std::string, RivalColumn> slices_;
  std::string list_name_;
  bool gold_is_listed_ = false;
  SurveyedColumns found_;
};

}  // namespace

Column SurveyedColumns::column(std::string_view name, const PredictionFileOptions& options) const {
  if (const auto found = by_name.find(name); found != by_name.end()) return found->second;
  const auto chosen = [&](const std::string& choice) {
    return !choice.empty() && column_key(choice) == column_key(name);
  };
  if (chosen(options.predicted_column)) return {Use::predicted};
  if (chosen(options.label_column)) return {Use::label};
  if (holds_weights(name, options.table)) return {Use::weight};
  const Column named = prediction_column(name);
  const bool displaced = named.role == Use::weight ||
                         (named.role == Use::label && !options.label_column.empty()) ||
                         (named.role == Use::predicted && !options.predicted_column.empty());
  return displaced ? Column{} : named;
}

RowShaper prediction_shaper(const std::string& file, const PredictionFileOptions& options) {
  const bool may_have_indicators = options.label_column.empty() && options.predicted_column.empty();
  return {
      file,
      options.label_column,
      {options.predicted_column},
      false,
      may_have_indicators ? IndicatorColumns(file, options.labels, {}, true) : IndicatorColumns()};
}

SurveyedColumns survey_answers(const EachRecord& each_record, const std::string& file,
                               const PredictionFileOptions& options) {
  AnswerSurvey survey(file, options);
  each_record([&](const Record& record) { return survey.add(record); });
  return std::move(survey).conclusion();
}

}  // namespace assay
