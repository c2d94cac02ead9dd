#include "harness/compare/cascade.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "harness/compare/pairing.h"
#include "harness/metrics/unit_folds.h"
#include "harness/score/thresholds.h"
#include "support/disjoint_sets.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr double nanodollars = 1e9;
constexpr std::size_t few_units = 100;

struct Contender {
  LoadedRun run;
  std::optional<double> stated_cost;

  // With an empty cache: a cascade in use meets new cases.
  std::optional<double> mean_cost() const {
    const std::optional<double> total = run.totals.usage.full_cost_usd;
    if (stated_cost || !total) return stated_cost;
    return *total / run.outcomes.rows.size();
  }
};

// One row of each run, on the same case.
struct JoinedRow {
  std::array<std::uint32_t, most_cascade_runs> rows{};
  std::array<bool, most_cascade_runs> right{};
  std::uint32_t unit = 0;
};

void check_arguments(const std::vector<RunSource>& runs, const CascadeOptions& options) {
  if (runs.size() < 2 || runs.size() > most_cascade_runs) {
    throw Error(
        fmt::format("a cascade takes from 2 to {} runs, not {}", most_cascade_runs, runs.size()),
        {"name the cheap run first: assay cascade CHEAP DEAR"});
  }
  if (!options.costs.empty() && options.costs.size() != runs.size()) {
    throw Error(fmt::format("--costs has {} for {}", counted(options.costs.size(), "number"),
                            counted(runs.size(), "run")),
                {"give each run's dollars a case, such as --costs 0,0.002"});
  }
}

// Pairs each run with the last, whose gold labels count.
std::vector<JoinedRow> join_runs(std::span<const Contender> contenders, const Notify& notify) {
  const std::size_t last = contenders.size() - 1;
  const LoadedRun& anchor = contenders.back().run;
  DisjointSets units(anchor.outcomes.unit_count);
  std::vector<std::vector<PairedRow>> pairs;
  for (const Contender& contender : contenders.first(last)) {
    Pairing pairing = pair_runs(contender.run, anchor);
    if (!pairing.gold_changes.empty()) {
      notify(fmt::format("{} and {} differ in {}; those of the latter count",
                         contender.run.source.classifier, anchor.source.classifier,
                         counted(pairing.gold_changes.size(), "gold label")));
    }
    for (const PairedRow& row : pairing.rows) {
      units.join(row.unit, anchor.outcomes.rows[row.row_b].unit);
    }
    std::ranges::stable_sort(pairing.rows, {}, &PairedRow::row_b);
    pairs.push_back(std::move(pairing.rows));
  }
  std::vector<JoinedRow> joined;
  std::vector<std::span<const PairedRow>> partners(last);
  for (std::uint32_t at = 0; at < anchor.outcomes.rows.size(); ++at) {
    std::size_t turns = 1;  // 0 if a run lacks the case.
    for (std::size_t run = 0; run < last; ++run) {
      partners[run] = std::ranges::equal_range(pairs[run], at, {}, &PairedRow::row_b);
      turns = std::lcm(turns, partners[run].size());
    }
    for (std::size_t turn = 0; turn < turns; ++turn) {
      JoinedRow& row = joined.emplace_back();
      row.unit = units.first_of(anchor.outcomes.rows[at].unit);
      row.rows.at(last) = at;
      row.right.at(last) = anchor.outcomes.rows[at].right();
      for (std::size_t run = 0; run < last; ++run) {
        const PairedRow& partner = partners[run][turn % partners[run].size()];
        row.rows.at(run) = partner.row_a;
        row.right.at(run) = partner.a == partner.gold;
      }
    }
  }
  std::ranges::stable_sort(joined, {}, &JoinedRow::unit);
  return joined;
}

std::vector<std::int64_t> row_costs(const Contender& contender) {
  std::vector<std::int64_t> costs(contender.run.outcomes.rows.size(),
                                  std::llround(contender.stated_cost.value_or(0) * nanodollars));
  if (contender.stated_cost || contender.mean_cost() == 0) return costs;
  std::size_t at = 0;
  reread(contender.run, [&](const Prediction& row) {
    costs.at(at++) =
        std::llround(row.usage.value_or(Usage{}).full_cost_usd.value_or(0) * nanodollars);
  });
  return costs;
}

CascadeTable table_of(std::span<const Contender> contenders, std::span<const JoinedRow> joined,
                      bool in_dollars, std::uint64_t seed) {
  CascadeTable table;
  std::vector<KeyedRow> keyed(joined.size());
  for (std::size_t number = 0; number < contenders.size(); ++number) {
    const LoadedRun& run = contenders[number].run;
    const std::optional<LabelId> abstention = run.outcomes.abstention;
    const std::vector<std::uint64_t> keys = row_keys(run);
    const std::vector<std::int64_t> costs =
        in_dollars ? row_costs(contenders[number])
                   : std::vector<std::int64_t>(keys.size(), number == 0 ? 0 : 1);
    std::vector<StageAnswer>& answers = table.answers.emplace_back();
    for (std::size_t at = 0; at < joined.size(); ++at) {
      const std::uint32_t own = joined[at].rows.at(number);
      const Outcome& row = run.outcomes.rows[own];
      StageAnswer answer{.cost = costs[own], .right = joined[at].right.at(number)};
      if (row.predicted < run.outcomes.class_count && row.predicted != abstention) {
        answer.confidence = row.has_confidence() ? row.confidence : 1;
      }
      answers.push_back(answer);
      keyed[at] = {joined[at].unit, mix(keyed[at].key) + keys[own]};
    }
  }
  for (const JoinedRow& row : joined) table.unit_of_row.push_back(row.unit);
  table.fold_of_row = deal_units(keyed, cascade_folds, seed);
  return table;
}

template <typename Number>
std::size_t count_different(std::span<const JoinedRow> joined, std::size_t limit, Number number) {
  std::vector<bool> met(limit);
  for (const JoinedRow& row : joined) met[number(row)] = true;
  return std::ranges::count(met, true);
}

void warn_of_the_runs(std::span<const Contender> contenders, std::size_t shared,
                      const Notify& notify) {
  const std::optional<RunRecord>& anchor = contenders.back().run.source.record;
  for (const Contender& contender : contenders) {
    const LoadedRun& run = contender.run;
    const std::string& name = run.source.classifier;
    if (run.outcomes.case_count > shared) {
      notify(fmt::format("{}: {} left out, which not every run has", name,
                         counted(run.outcomes.case_count - shared, "case")));
    }
    if (&contender == &contenders.back()) continue;
    if (std::ranges::none_of(run.outcomes.rows, &Outcome::has_confidence)) {
      notify(fmt::format("{} gives no confidence, so it passes on only abstentions and failures",
                         name));
    }
    const std::optional<RunRecord>& record = run.source.record;
    if (record && anchor &&
        (record->task.hash != anchor->task.hash ||
         record->settings.min_confidence != anchor->settings.min_confidence)) {
      notify(
          fmt::format("{} and {} had different tasks or floors, and a cascade runs under one: "
                      "its accuracy may differ from this",
                      name, anchor->classifier));
    }
  }
}

// Dollars need every price, and say nothing if all are 0. With them, the cheapest goes first.
bool order_by_price(std::vector<Contender>& contenders, const Notify& notify) {
  const auto is_known = [](const Contender& each) { return each.mean_cost().has_value(); };
  const auto cost = [](const Contender& each) { return each.mean_cost().value_or(0); };
  if (std::ranges::none_of(contenders, [&](const Contender& each) { return cost(each) > 0; })) {
    return false;
  }
  if (const auto unknown = std::ranges::find_if_not(contenders, is_known);
      unknown != contenders.end()) {
    notify(fmt::format("the cost of {} is unknown; for dollars, give each run's with --costs",
                       unknown->run.source.classifier));
    return false;
  }
  if (!std::ranges::is_sorted(contenders, {}, cost)) {
    std::ranges::stable_sort(contenders, {}, cost);
    notify("the runs were put in order of cost, the cheapest first");
  }
  return true;
}

}  // namespace

CascadeStudy study_cascade(const std::vector<std::string>& paths, const CascadeOptions& options) {
  const std::vector<RunSource> sources = find_runs(paths);
  check_arguments(sources, options);
  const Notify& notify = options.load.file.notify;
  std::vector<Contender> contenders;
  for (LoadedRun& run : load_runs(sources, options.load)) {
    require_fit(Purpose::compare, run);
    refuse_weights(run, "the choice of a cascade");
    std::optional<double> cost;
    if (!options.costs.empty()) cost = options.costs[contenders.size()];
    contenders.push_back({std::move(run), cost});
  }
  CascadeStudy study{.in_dollars = order_by_price(contenders, notify),
                     .tolerance = options.tolerance};
  for (const Contender& contender : contenders) study.runs.push_back(contender.run.source);

  const std::vector<JoinedRow> joined = join_runs(contenders, notify);
  const Outcomes& anchor = contenders.back().run.outcomes;
  study.rows = joined.size();
  study.cases = count_different(joined, anchor.case_count, [&](const JoinedRow& row) {
    return anchor.rows[row.rows.at(contenders.size() - 1)].item;
  });
  const std::size_t units =
      count_different(joined, anchor.unit_count, [](const JoinedRow& row) { return row.unit; });
  if (units < 2) {
    throw Error(fmt::format("the runs share {}: too few to choose a cascade on",
                            counted(units, "independent case")),
                {"evaluate them on the same corpus, with the same ids"});
  }
  warn_of_the_runs(contenders, study.cases, notify);
  if (units < few_units) {
    notify(fmt::format("only {}: trust the held-out figures, not those of the chosen thresholds",
                       counted(units, "independent case")));
  }

  Frontier& frontier = study.frontier = cascade_frontier(
      table_of(contenders, joined, study.in_dollars, options.seed), options.tolerance);
  if (!study.in_dollars) return study;
  for (const std::span<CascadePoint> points :
       {std::span(frontier.alone), std::span(frontier.points),
        std::span(&frontier.recommended, 1)}) {
    for (CascadePoint& point : points) {
      point.cost /= nanodollars;
      point.held_out_cost /= nanodollars;
    }
  }
  return study;
}

}  // namespace assay
