#include "harness/import/lone_score.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "support/text/text.h"

namespace assay {
namespace {

struct Sides {
  std::string positive;
  std::string negative;
};

// Such as 1 and 0, or spam and not spam. With one label, the other is the one that goes with it.
std::optional<Sides> sides_by_convention(std::span<const std::string> labels) {
  const auto spelled = [&](const std::string& key) {
    const auto found = std::ranges::find(labels, key, label_key);
    return found == labels.end() ? std::nullopt : std::optional(*found);
  };
  std::vector<Sides> usual{
      {"1", "0"}, {"1", "-1"}, {"yes", "no"}, {"y", "n"}, {"positive", "negative"}, {"pos", "neg"}};
  for (const std::string& label : labels) {
    for (const char* negation : {"not_", "non_", "no_", "non", "not"}) {
      if (labels.size() == 2) usual.push_back({label_key(label), negation + label_key(label)});
    }
  }
  for (const Sides& keys : usual) {
    const auto positive = spelled(keys.positive);
    const auto negative = spelled(keys.negative);
    if ((positive ? 1U : 0U) + (negative ? 1U : 0U) == labels.size())
      return Sides{positive.value_or(keys.positive), negative.value_or(keys.negative)};
  }
  return std::nullopt;
}

std::optional<Sides> sides_by_choice(std::span<const std::string> labels,
                                     const std::string& positive, const Place& place) {
  if (positive.empty()) return std::nullopt;
  const auto found = std::ranges::find(labels, label_key(positive), label_key);
  if (labels.size() == 2) {
    if (found == labels.end())
      throw Error(place, fmt::format("--positive: no case has the label \"{}\"", positive),
                  {suggest(positive, labels)});
    return Sides{*found, labels[found == labels.begin() ? 1 : 0]};
  }
  if (found == labels.end()) return Sides{positive, labels.front()};
  const std::optional<Sides> usual = sides_by_convention(labels);
  return Sides{*found, !usual                      ? "not " + *found
                       : usual->positive == *found ? usual->negative
                                                   : usual->positive};
}

// Where the scores of one answer all lie above those of the other.
std::optional<Sides> sides_by_answers(const LoneScore& score, double middle) {
  if (score.labels.size() != 2 || score.by_answer.empty()) return std::nullopt;
  for (const Sides& sides :
       {Sides{score.labels[1], score.labels[0]}, Sides{score.labels[0], score.labels[1]}}) {
    const auto upper = score.by_answer.find(sides.positive);
    const auto lower = score.by_answer.find(sides.negative);
    if (lower == score.by_answer.end()) continue;
    if (lower->second[1] <= (upper == score.by_answer.end() ? middle : upper->second[0]))
      return sides;
  }
  return std::nullopt;
}

}  // namespace

void read_lone_score(const LoneScore& score, const std::string& file,
                     const PredictionFileOptions& options, SurveyedColumns& columns) {
  const std::string key = column_key(score.name);
  const auto [least, most] = score.range;
  const bool is_logit =
      least < 0 || key.find("logit") != key.npos || key.starts_with("decision") || key == "margin";
  const bool is_chance = !is_logit && most <= 1 + 1e-6;
  const bool has_answers = !score.by_answer.empty();
  // A "score" may be a grade of the answer, which is whole.
  const bool may_be_a_grade = key == "score";
  const auto refusal = [&](const char* cause, const std::string& mend) {
    return Error(Place{file}, fmt::format(fmt::runtime(cause), score.name),
                 {"labels: " + join_some(score.labels, 6), mend});
  };
  if (has_answers && (score.labels.size() > 2 || (is_chance && least >= 0.5))) {
    // The likeliest label has at least its share, and some labels may be in no row.
    const bool is_confidence =
        !may_be_a_grade || (score.has_fractions && least * score.labels.size() >= 0.5);
    if (is_chance && !score.has_confidences && is_confidence)
      columns.by_name[score.name] = {Use::confidence};
    return;
  }
  std::optional<Sides> sides = sides_by_answers(score, is_logit ? 0 : 0.5);
  if (has_answers && ((!is_logit && !is_chance) || (!sides && may_be_a_grade))) return;
  if (!has_answers && !columns.like_answers.empty())
    throw Error(Place{file},
                fmt::format(R"(cannot tell whether "{}" or "{}" holds the prediction)",
                            columns.like_answers, score.name),
                {"choose one with --predicted-column"});
  if (most <= 0 && least < 0 && key.find("logit") == key.npos && !key.starts_with("decision")) {
    if (has_answers) return;
    throw refusal("cannot tell whether \"{}\" holds logits or the logs of probabilities",
                  "write probabilities from 0 to 1, or call the column logit");
  }
  if (score.labels.size() > 2)
    throw refusal("\"{}\" is one score, but there are more than two labels",
                  "add a column of predicted labels, or a score for each label");
  if (!is_logit && !is_chance)
    throw refusal("cannot tell whether \"{}\" holds percentages, logits or grades",
                  "write probabilities from 0 to 1, or as 85%; or call the column logit");
  if (!has_answers && may_be_a_grade && is_chance && least >= 0.5 && score.labels.size() == 2 &&
      options.predicted_column.empty())
    throw refusal("\"{}\" looks like a pipeline's confidence in the label beside it",
                  "add the gold labels, and name both with --label-column and --predicted-column");
  if (!sides) sides = sides_by_choice(score.labels, options.positive, {file});
  if (!sides) sides = sides_by_convention(score.labels);
  if (!sides)
    throw refusal("cannot tell which label \"{}\" is the score of", "name it with --positive");
  columns.by_name[score.name] = {Use::one_probability, 0, sides->positive};
  columns.other_label = sides->negative;
  if (is_logit) columns.scale = ScoreScale::logits;
}

}  // namespace assay
