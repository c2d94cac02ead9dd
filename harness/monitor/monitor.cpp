#include "harness/monitor/monitor.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <set>

#include "corpus/label_sets.h"
#include "harness/metrics/label_space.h"
#include "harness/metrics/prediction_powered.h"
#include "harness/metrics/proportion.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr double p_of_skewed_labels = 0.001;

using RowFilter = std::function<bool(const TrafficRow&)>;

bool is_labelled(const TrafficRow& row) { return row.gold != TrafficRow::unlabelled; }
bool any_row(const TrafficRow& /*row*/) { return true; }

std::vector<float> confidences_in(const TrafficPeriod& period, const RowFilter& counts) {
  std::vector<float> values;
  for (const TrafficRow& row : period.rows) {
    if (counts(row) && !std::isnan(row.confidence)) values.push_back(row.confidence);
  }
  return values;
}

std::vector<std::string> texts_of_period(const TrafficPeriod& period) {
  const auto texts = period.texts.items();
  return {texts.begin(), texts.end()};
}

class Monitor {
 public:
  Monitor(const Traffic& traffic, const MonitorOptions& options)
      : traffic_(traffic),
        options_(options),
        has_sets_(std::ranges::any_of(traffic.labels, is_label_set)) {
    std::set<std::string> names;
    for (const std::string& label : traffic.labels)
      std::ranges::copy(members_of(label), std::inserter(names, names.end()));
    classes_.assign(names.begin(), names.end());
    for (const std::string& label : traffic.labels) {
      std::vector<std::size_t>& members = members_.emplace_back();
      for (const std::string& name : members_of(label))
        members.push_back(std::ranges::lower_bound(classes_, name) - classes_.begin());
    }
    if (traffic.reference) before_ = verdicts_in(*traffic.reference, any_row);
  }

  PeriodFigures figures_of(const TrafficPeriod& period) const {
    PeriodFigures figures{
        period.name, period.rows.size(),
        static_cast<std::size_t>(std::ranges::count_if(period.rows, is_labelled))};
    const CategoryCounts said = verdicts_in(period, any_row);

    for (std::size_t at = 0; at < classes_.size(); ++at) {
      figures.shares.push_back({classes_[at], wilson_interval(said.counts[at], said.total)});
      if (traffic_.reference)
        figures.shares.back().before = ratio_or_zero(before_.counts[at], before_.total);
    }
    if (const std::vector<float> sure = confidences_in(period, any_row); !sure.empty())
      figures.mean_confidence = std::accumulate(sure.begin(), sure.end(), 0.0) / sure.size();
    figures.labels_are_skewed = are_labels_skewed(period);
    if (figures.labelled > 0 && !figures.labels_are_skewed) add_figures_of_labels(period, figures);
    return figures;
  }

  void test_for_drift(const TrafficPeriod& period, const TrafficPeriod& reference,
                      PeriodFigures& figures) const {
    figures.tests.push_back(
        {"labels", shift_of_categories(before_, verdicts_in(period, any_row), !has_sets_)});
    const std::vector<float> sure_before = confidences_in(reference, any_row);
    const std::vector<float> sure = confidences_in(period, any_row);
    if (!sure.empty() && !sure_before.empty())
      figures.tests.push_back({"confidence", shift_of_values(sure_before, sure)});
    if (!period.texts.items().empty() && !reference.texts.items().empty()) {
      TextShift texts = shift_of_texts(texts_of_period(reference), texts_of_period(period));
      figures.tests.push_back({"texts", texts.shift});
      figures.topics = std::move(texts.topics);
    }
    // A rare label, such as fraud, matters by how many times it has grown or shrunk.
    const bool has_leapt = std::ranges::any_of(figures.shares, [&](const LabelShare& share) {
      const Estimate before =
          wilson_interval(share.before.value_or(0) * reference.rows.size(), reference.rows.size());
      const Estimate& now = share.of_verdicts;
      return (now.low > 2 * before.high || before.low > 2 * now.high) &&
             std::abs(now.value - before.value) >= options_.min_shift / 10;
    });
    for (DriftTest& test : figures.tests) {
      test.shift.p = std::min(1.0, test.shift.p * figures.tests.size());
      test.alarms = test.shift.p <= options_.alpha &&
                    (test.shift.size >= options_.min_shift || (test.name == "labels" && has_leapt));
      if (test.name == "texts" && test.shift.p > options_.alpha) figures.topics.clear();
    }
  }

  // Labels that are named otherwise would all count as wrong, or as drift.
  void require_one_vocabulary() const {
    std::array<std::set<std::string>, 3> used;  // By the verdicts, the labels and the reference.
    const auto add = [&](std::size_t side, const std::vector<TrafficRow>& rows, auto which) {
      std::set<std::uint32_t> numbers;
      for (const TrafficRow& row : rows) numbers.insert(row.*which);
      numbers.erase(TrafficRow::unlabelled);
      for (const std::uint32_t number : numbers) {
        for (const std::size_t member : members_[number]) used.at(side).insert(classes_[member]);
      }
      for (const char* no_answer : {error_column, abstain_column}) used.at(side).erase(no_answer);
    };
    for (const TrafficPeriod& period : traffic_.periods) {
      add(0, period.rows, &TrafficRow::predicted);
      add(1, period.rows, &TrafficRow::gold);
    }
    if (traffic_.reference) add(2, traffic_.reference->rows, &TrafficRow::predicted);
    for (const std::size_t side : {1, 2}) {
      const std::set<std::string>& other = used.at(side);
      if (other.size() < 2 || used[0].size() < 2 ||
          std::ranges::find_first_of(other, used[0]) != other.end())
        continue;
      throw Error(
          fmt::format("no verdict is one of {}", side == 1 ? "the gold labels" : "the reference's"),
          {"verdicts: " + join_some(std::vector(used[0].begin(), used[0].end()), 6),
           "those: " + join_some(std::vector(other.begin(), other.end()), 6),
           "say which is which with --label-map FROM=TO"});
    }
  }

 private:
  CategoryCounts verdicts_in(const TrafficPeriod& period, const RowFilter& counts) const {
    CategoryCounts found{std::vector<std::size_t>(classes_.size())};
    for (const TrafficRow& row : period.rows | std::views::filter(counts)) {
      ++found.total;
      for (const std::size_t member : members_[row.predicted]) ++found.counts[member];
    }
    return found;
  }

  // As when only doubtful or disputed cases were labelled.
  bool are_labels_skewed(const TrafficPeriod& period) const {
    const CategoryCounts with = verdicts_in(period, is_labelled);
    const CategoryCounts without = verdicts_in(period, std::not_fn(is_labelled));
    return with.total > 0 && without.total > 0 &&
           std::min(shift_of_categories(with, without, !has_sets_).p,
                    shift_of_values(confidences_in(period, is_labelled),
                                    confidences_in(period, std::not_fn(is_labelled)))
                        .p) < p_of_skewed_labels;
  }

  void add_figures_of_labels(const TrafficPeriod& period, PeriodFigures& figures) const {
    std::vector<LabelledCounts> counts(
        classes_.size(), {.labelled = static_cast<double>(figures.labelled),
                          .unlabelled = static_cast<double>(figures.verdicts - figures.labelled)});
    double right = 0;
    for (const TrafficRow& row : period.rows) {
      for (const std::size_t member : members_[row.predicted])
        ++(is_labelled(row) ? counts[member].verdicts : counts[member].unlabelled_verdicts);
      if (!is_labelled(row)) continue;
      right += members_[row.gold] == members_[row.predicted] ? 1 : 0;
      for (const std::size_t member : members_[row.gold]) {
        ++counts[member].truths;
        counts[member].agreed += std::ranges::count(members_[row.predicted], member);
      }
    }
    figures.accuracy = wilson_interval(right, figures.labelled);
    for (std::size_t at = 0; at < counts.size(); ++at)
      figures.shares[at].corrected = prediction_powered_share(counts[at]);
  }

  const Traffic& traffic_;
  const MonitorOptions& options_;
  bool has_sets_;
  std::vector<std::string> classes_;
  std::vector<std::vector<std::size_t>> members_;  // By a label's number.
  CategoryCounts before_;                          // The reference's verdicts.
};

}  // namespace

Monitoring monitor(const Traffic& traffic, const MonitorOptions& options) {
  const Monitor watcher(traffic, options);
  watcher.require_one_vocabulary();
  Monitoring found{.periods = std::vector<PeriodFigures>(traffic.periods.size()),
                   .options = options,
                   .ends_early = traffic.ends_early};
  if (traffic.reference) found.reference = watcher.figures_of(*traffic.reference);
  parallel_for(found.periods.size(), 0, [&](std::size_t at) {
    found.periods[at] = watcher.figures_of(traffic.periods[at]);
    if (traffic.reference)
      watcher.test_for_drift(traffic.periods[at], *traffic.reference, found.periods[at]);
  });
  return found;
}

}  // namespace assay
