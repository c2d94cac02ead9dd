#include "harness/run/split_by.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

#include "harness/run/selection.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_split_values = 1000;

template <typename MayLearn>
Fold fold_of(Cases held_out, const Cases& training, MayLearn may_learn) {
  std::unordered_set<std::string_view> groups;
  for (const Case* item : held_out) {
    if (!item->group.empty()) groups.insert(item->group);
  }
  Fold fold{.training = training, .held_out = std::move(held_out)};
  std::erase_if(fold.training, [&](const Case* item) {
    return !may_learn(*item) || groups.contains(item->group);
  });
  return fold;
}

void require_times(const Cases& cases) {
  for (const Case* item : cases) {
    if (item->time) continue;
    throw Error(fmt::format("--split-by time: case \"{}\" has no time", item->id),
                {"give every case a \"time\": a date such as 2026-03-01T12:00:00Z, or a number"});
  }
}

}  // namespace

std::vector<Fold> folds_by_time(const Cases& scored, const Cases& training, double share,
                                std::size_t count) {
  require_times(scored);
  require_times(training);
  const auto time_of = [](const Case* item) { return *item->time; };
  Cases by_time = scored;
  std::ranges::sort(by_time, {}, time_of);
  const double earliest = std::ranges::min(training, {}, time_of)->time.value();

  // Periods start at times, not at rows, so that cases of one moment stay together.
  std::set<double> starts;
  for (std::size_t period = 0; period < count; ++period) {
    const double before =
        1 - share * static_cast<double>(count - period) / static_cast<double>(count);
    auto first = by_time.begin() +
                 std::min<std::size_t>(std::llround(before * by_time.size()), by_time.size() - 1);
    first = std::max(first, std::ranges::upper_bound(by_time, earliest, {}, time_of));
    if (first != by_time.end()) starts.insert(time_of(*first));
  }
  std::vector<Fold> folds;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const double end = std::next(start) == starts.end() ? INFINITY : *std::next(start);
    Cases period(std::ranges::lower_bound(by_time, *start, {}, time_of),
                 std::ranges::lower_bound(by_time, end, {}, time_of));
    Fold fold =
        fold_of(std::move(period), training, [&](const Case& item) { return *item.time < *start; });
    if (!fold.training.empty()) folds.push_back(std::move(fold));
  }
  if (folds.empty()) {
    throw Error("--split-by time: no training case comes before the scored ones",
                {"the cases need different times, and groups that do not span them all"});
  }
  return folds;
}

std::vector<Fold> folds_by_slice(const Cases& scored, const Cases& training,
                                 const std::string& key) {
  const std::string column = fold_case(key);
  require_column(scored, column, "--split-by");
  const auto value_of = [&](const Case& item) { return column_value(item, column).value_or(""); };
  std::map<std::string, Cases> by_value;
  for (const Case* item : scored) by_value[value_of(*item)].push_back(item);
  if (by_value.size() > most_split_values) {
    throw Error(fmt::format("--split-by {}: {} values would each need a training", key,
                            with_commas(by_value.size())),
                {"name that column \"group\", and use --folds"});
  }
  std::vector<Fold> folds;
  for (auto& part : by_value) {
    folds.push_back(fold_of(std::move(part.second), training,
                            [&](const Case& item) { return value_of(item) != part.first; }));
    if (folds.back().training.empty()) {
      throw Error(fmt::format("--split-by {}: without \"{}\" there is nothing to train on", key,
                              part.first),
                  {"the column needs at least two values, and groups that do not span them all"});
    }
  }
  return folds;
}

}  // namespace assay
