#include "harness/import/gold_probabilities.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "support/text/text.h"

namespace assay {

double GoldProbabilities::add(const Prediction& prediction, std::size_t row) {
  const auto& given = prediction.probabilities;
  if (given.empty()) return NAN;
  auto found = std::ranges::find_if(
      given, [&](const auto& each) { return is_same_text(each.first, prediction.label); });
  if (found == given.end()) {
    const std::string gold = label_key(prediction.label);
    found = std::ranges::find_if(given,
                                 [&](const auto& each) { return label_key(each.first) == gold; });
  }
  if (found != given.end()) {
    ++with_gold_;
    return found->second;
  }
  ++without_gold_;
  for (const auto& each : given) other_labels_.add(each.first);
  if (given.size() == 1) lone_chances_.emplace_back(row, given.front().second);
  return 0;
}

void GoldProbabilities::append(const GoldProbabilities& later, std::size_t first_row) {
  with_gold_ += later.with_gold_;
  without_gold_ += later.without_gold_;
  for (std::uint32_t at = 0; at < later.other_labels_.size(); ++at)
    other_labels_.add(later.other_labels_[at]);
  for (const auto& [row, chance] : later.lone_chances_)
    lone_chances_.emplace_back(first_row + row, chance);
}

std::optional<std::string> GoldProbabilities::settle(
    Outcomes& outcomes, const std::vector<std::string>& gold_labels) const {
  if (without_gold_ == 0) return std::nullopt;
  std::vector<Outcome>& rows = outcomes.rows;
  std::set<std::string> gold;
  for (const std::string& label : gold_labels) gold.insert(label_key(label));
  std::vector<std::string> foreign;
  for (std::uint32_t at = 0; at < other_labels_.size(); ++at) {
    if (!gold.contains(label_key(other_labels_[at]))) foreign.emplace_back(other_labels_[at]);
  }
  if (with_gold_ == 0 && foreign.size() == other_labels_.size()) {
    for (Outcome& row : rows) row.gold_probability = NAN;
    return fmt::format("no log loss: the probabilities are of {}, and none of a gold label",
                       join_some(foreign, 5));
  }
  // As in scikit-learn, one of two labels speaks for both.
  if (gold.size() == 2 && foreign.empty() && lone_chances_.size() == without_gold_) {
    for (const auto& [row, chance] : lone_chances_) rows[row].gold_probability = 1 - chance;
    return std::nullopt;
  }
  // A classifier that abstains by its floor gives that label no probability, and owes it none.
  const auto is_out_of_scope = [&](const Outcome& row) {
    return row.gold == outcomes.abstention && !std::isnan(row.gold_probability);
  };
  if (std::cmp_equal(std::ranges::count_if(rows, is_out_of_scope), without_gold_) &&
      std::ranges::none_of(rows, [&](const Outcome& row) {
        return is_out_of_scope(row) && row.gold_probability > 0;
      })) {
    for (Outcome& row : rows) {
      if (is_out_of_scope(row)) row.gold_probability = NAN;
    }
    return std::nullopt;
  }
  return fmt::format("the log loss takes the gold label's probability as 0 in {} without it",
                     counted(without_gold_, "row"));
}

}  // namespace assay
