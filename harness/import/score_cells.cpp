#include "harness/import/score_cells.h"

#include <algorithm>
#include <cmath>

#include "corpus/formats/loose_json.h"
#include "corpus/label_sets.h"
#include "support/numerics/softmax.h"
#include "support/text/text.h"

namespace assay {

std::vector<double> numbers_in_list(const Field& field) {
  if (!trim(field.value).starts_with('[') || !trim(field.value).ends_with(']')) return {};
  std::string items = python_as_json(field.value);
  std::ranges::replace_if(items, [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
  items = squeeze_space(items);
  std::vector<double> numbers;
  for (const std::string_view item : split(items, ' ')) {
    const std::optional<double> number = parse_number(item);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

Probabilities pipeline_scores(const Field& field) {
  const LooseJson cell = LooseJson::in(field);
  const LooseJson* inner = &cell;
  while (inner->is_list() && inner->children().size() == 1) inner = &inner->children().front();
  Probabilities scores;
  const auto add = [&](const LooseJson& label, const LooseJson& score) {
    if (label.is_plain()) scores.emplace_back(trim(label.text()), score.number().value_or(NAN));
  };
  const auto add_object = [&](const LooseJson& object) {
    add(object["label"], object["score"].or_else(object["confidence"]));
  };
  add_object(*inner);
  if (inner->is_list()) std::ranges::for_each(inner->children(), add_object);
  const std::vector<LooseJson>& labels = (*inner)["labels"].children();
  const std::vector<LooseJson>& numbers = (*inner)["scores"].children();
  for (std::size_t at = 0; labels.size() == numbers.size() && at < labels.size(); ++at)
    add(labels[at], numbers[at]);
  return scores;
}

double rounding_of_a_sum(std::size_t count) { return 0.002 + 0.01 * std::sqrt(count); }

void normalise(Probabilities& scores, ScoreScale scale) {
  if (scores.size() < 2) return;
  const double most =
      std::ranges::max_element(scores, {}, &Probabilities::value_type::second)->second;
  double sum = 0;
  for (auto& [label, score] : scores) {
    if (scale == ScoreScale::logits) score = std::exp(score - most);
    sum += score;
  }
  // A sum under 1 may be that of the likeliest few.
  if (scale == ScoreScale::chances ? sum <= 1 + rounding_of_a_sum(scores.size()) : sum == 0) return;
  for (auto& entry : scores) entry.second /= sum;
}

void make_chances(Probabilities& scores, ScoreScale scale) {
  for (auto& [label, score] : scores) score = scale == ScoreScale::logits ? sigmoid(score) : score;
}

std::string likely_set(const Probabilities& chances) {
  std::vector<std::string> labels;
  for (const auto& [label, chance] : chances) {
    if (chance >= 0.5 || std::isnan(chance)) labels.push_back(label);
  }
  return label_set(std::move(labels));
}

}  // namespace assay
