#include "harness/metrics/class_figures.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "harness/metrics/shares.h"

namespace assay {
namespace {

// The share that is right among the rows that have a class as gold, as an answer, or as either.
std::vector<Estimate> right_by_class(const Outcomes& outcomes, const Margins& margins, bool of_gold,
                                     bool of_answers) {
  const Classes classes = outcomes.classes();
  std::vector<Estimate> estimates;
  if (outcomes.has_plain_rows()) {
    for (LabelId one = 0; one < classes.size(); ++one) {
      const double right = margins.right[one];
      estimates.push_back(
          part_interval(right, right + (of_gold ? margins.gold[one] - right : 0) +
                                   (of_answers ? margins.predicted[one] - right : 0)));
    }
    return estimates;
  }
  const auto list_trials = [&](const Outcome& row, std::vector<Trial>& trials) {
    classes.for_each_in(row.gold, [&](LabelId one) {
      if (const bool is_found = classes.has(row.predicted, one); is_found || of_gold)
        trials.push_back({one, is_found});
    });
    classes.for_each_in(row.predicted, [&](LabelId one) {
      if (of_answers && !classes.has(row.gold, one)) trials.push_back({one, false});
    });
  };
  for (const Proportion& share : shares(outcomes, classes.size(), list_trials))
    estimates.push_back(share.estimate_of_part());
  return estimates;
}

}  // namespace

std::vector<ClassFigures> class_figures(const Outcomes& outcomes, const Margins& weighed,
                                        const Margins& counted) {
  const std::vector<Estimate> precision = right_by_class(outcomes, weighed, false, true);
  const std::vector<Estimate> recall = right_by_class(outcomes, weighed, true, false);
  // F1 is 2J / (1 + J), where J is the share that is right of the rows with the label on either
  // side.
  const std::vector<Estimate> jaccard = right_by_class(outcomes, weighed, true, true);
  const auto as_f1 = [](double share) { return 2 * share / (1 + share); };
  std::vector<ClassFigures> classes;
  for (LabelId one = 0; one < counted.class_count; ++one) {
    if (counted.gold[one] + counted.predicted[one] == 0) continue;
    ClassFigures& figures = classes.emplace_back(
        ClassFigures{outcomes.classes().names()[one],
                     precision[one],
                     recall[one],
                     {f1(weighed, one), as_f1(jaccard[one].low), as_f1(jaccard[one].high)},
                     static_cast<std::size_t>(counted.gold[one]),
                     static_cast<std::size_t>(counted.predicted[one]),
                     static_cast<std::size_t>(counted.right[one])});
    const auto chances =
        std::ranges::lower_bound(outcomes.chances, figures.label, {}, &LabelChances::label);
    if (chances != outcomes.chances.end() && chances->label == figures.label)
      figures.chances = *chances;
  }
  return classes;
}

std::vector<ConfusionCell> substitutions(std::span<const ConfusionCell> cells,
                                         const LabelSpace& space) {
  std::map<std::pair<LabelId, LabelId>, std::int64_t> counts;
  const auto only_in = [&](LabelId label, LabelId other) {
    std::vector<LabelId> classes;
    std::ranges::set_difference(space.members_of(label), space.members_of(other),
                                std::back_inserter(classes));
    if (classes.empty()) classes.push_back(space.classes.size());
    return classes;
  };
  for (const ConfusionCell& cell : cells) {
    const std::vector<LabelId> extras = only_in(cell.predicted, cell.gold);
    for (const LabelId missed : only_in(cell.gold, cell.predicted)) {
      for (const LabelId extra : extras) {
        if (missed != extra) counts[{missed, extra}] += cell.count;
      }
    }
  }
  std::vector<ConfusionCell> pairs;
  pairs.reserve(counts.size());
  for (const auto& [pair, count] : counts) pairs.push_back({pair.first, pair.second, count});
  return pairs;
}

}  // namespace assay
