#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "corpus/formats/rival_column.h"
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
    return rows_ < rows_to_see || !gold_.rivals.empty() || !answer_.rivals.empty();
  }

  SurveyedColumns conclusion() && {
    reconcile(gold_, options_.label_column, "gold label", "--label-column");
    reconcile(answer_, options_.predicted_column, "prediction", "--predicted-column");
    if (answer_.has_fractions && !answer_.has_words && !gold_.has_fractions) {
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

  void name_columns(const Record& first) {
    std::vector<std::string> possible_answers;
    std::size_t chance_columns = 0;
    for (const Field& field : first.fields) {
      const std::string name(field.name);
      const std::string key = column_key(name);
      const Column column = found_.column(name, options_);
      const bool may_be_scores = column.role == Use::predicted || may_name_a_list_of_scores(key);
      if (list_name_.empty() && may_be_scores &&
          (numbers_in_list(field).size() > 1 ||
           (column.role != Use::predicted && trim(field.value).starts_with('{')))) {
        found_.by_name[list_name_ = name] = {Use::probabilities};
        if (key.find("log") != key.npos) found_.scale = ScoreScale::logits;
      }
      if (column.role == Use::one_slice && may_name_answers(key)) possible_answers.push_back(name);
      if (column.role == Use::one_slice) slices_[name];
      if (column.role == Use::one_probability) ++chance_columns;
    }
    choose(first, Use::label, gold_);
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
  const Column named = prediction_column(name);
  const bool displaced = (named.role == Use::label && !options.label_column.empty()) ||
                         (named.role == Use::predicted && !options.predicted_column.empty());
  return displaced ? Column{} : named;
}

SurveyedColumns survey_answers(const EachRecord& each_record, const std::string& file,
                               const PredictionFileOptions& options) {
  AnswerSurvey survey(file, options);
  each_record([&](const Record& record) { return survey.add(record); });
  return std::move(survey).conclusion();
}

}  // namespace assay
