#include "harness/compare/gate_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/compare/regression.h"
#include "harness/metrics/by_unit.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Checks = std::vector<GateCheck>;

constexpr double bound_slack = 1e-12;
constexpr double share_for_perturbed = 0.2;
constexpr double share_for_anchor = 0.2;  // Of alpha. A slide grows until even this finds it.

GateOutcome passed_if(bool held) { return held ? GateOutcome::passed : GateOutcome::failed; }

std::optional<std::string> too_few_shared(const Pairing& pairing, const LoadedRun& earlier,
                                          const LoadedRun& run, const GateOptions& options) {
  if (options.min_shared ? pairing.cases >= *options.min_shared
                         : !few_pair_up(pairing, earlier, run)) {
    return std::nullopt;
  }
  return fmt::format(
      "only {} of the run's {} pair up with the baseline's {}, which is under {} ({})",
      with_commas(pairing.cases), counted(run.outcomes.case_count, "case"),
      with_commas(earlier.outcomes.case_count), options.min_shared ? "--min-shared" : "half",
      why_unpaired(pairing));
}

void check_paired_tests(const Pairing& pairing, double alpha, Checks& checks) {
  for (const RegressionTest& test : regression_tests(pairing, alpha))
    checks.push_back({test.name(), passed_if(!test.failed), test.finding()});
  if (checks.size() > 1) return;
  if (const std::vector<std::string> silenced = silenced_labels(pairing);
      !silenced.empty() && checks.front().passed()) {
    checks.push_back({"labels", GateOutcome::inconclusive,
                      "these labels were found and are now never answered, in too few cases to "
                      "rule out chance: " +
                          join_some(silenced)});
    return;
  }
  const bool has_brier = std::ranges::any_of(
      pairing.rows, [](const PairedRow& row) { return row.brier[0] + row.brier[1] > 0; });
  checks.push_back({"labels", GateOutcome::passed,
                    fmt::format("no label's recall{} got worse beyond chance{}",
                                pairing.knows_mistakes ? " or false positives" : "",
                                has_brier ? ", nor did the Brier score" : "")});
}

// A drop that would matter, and that the test is too weak to judge, is no pass.
void doubt_a_large_drop(const Pairing& pairing, double alpha, double margin, GateCheck& accuracy) {
  constexpr double fewest_cases = 3;
  const double drop = -pairing.leading().mean();
  if (drop + bound_slack < std::max(margin, fewest_cases / pairing.cases)) return;
  const double growth = std::max(growth_to_settle(pairing.leading(), alpha), 1.5);
  accuracy.outcome = GateOutcome::inconclusive;
  accuracy.to_settle = {
      static_cast<std::size_t>(10 * std::ceil(growth * pairing.cases / 10)),
      static_cast<std::size_t>(std::ceil(growth * pairing.rows.size() / pairing.cases))};
  const auto units = static_cast<std::size_t>(pairing.overall.units());
  accuracy.finding += fmt::format(
      ", which {}{} cannot tell from chance. About {} would settle it",
      counted(pairing.cases, "case"),
      units < pairing.cases ? fmt::format(" in {} (copies count as one)", counted(units, "group"))
                            : "",
      counted(accuracy.to_settle->cases, "case"));
  if (units == pairing.cases)
    accuracy.finding += fmt::format(", or --repeats {} if answers vary from run to run",
                                    accuracy.to_settle->repeats);
}

std::vector<std::string> cases_under(const LoadedRun& run, double pass_rate) {
  std::vector<std::string> ids;
  for (std::uint32_t item = 0; const double rate : pass_rates(run.outcomes)) {
    if (rate < pass_rate - bound_slack) ids.push_back(case_id(run, item));
    ++item;
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<std::string> wrong_among(const LoadedRun& run, std::set<std::uint32_t> items) {
  std::vector<std::string> wrong;
  for (const Outcome& row : run.outcomes.rows) {
    if (!row.right() && items.erase(row.item) > 0) wrong.push_back(case_id(run, row.item));
  }
  std::ranges::sort(wrong);
  return wrong;
}

// A change cannot pass by dropping the mark from a case, nor by dropping the case.
void check_earlier_marks(const LoadedRun& earlier, const LoadedRun& run, Checks& checks) {
  const bool by_position = earlier.ids.size() == 0 || run.ids.size() == 0;
  std::set<std::uint32_t> unmarked;
  std::vector<std::string> gone;
  for (const std::uint32_t item : earlier.outcomes.must_pass) {
    if (const auto same = by_position ? std::optional(item) : run.ids.find(earlier.ids[item])) {
      unmarked.insert(*same);
    } else {
      gone.push_back(case_id(earlier, item));
    }
  }
  for (const std::uint32_t item : run.outcomes.must_pass) unmarked.erase(item);
  if (const std::vector<std::string> wrong = wrong_among(run, unmarked); !wrong.empty()) {
    checks.push_back({"must_pass", GateOutcome::failed,
                      "cases that were must_pass are wrong: " + join_some(wrong)});
  }
  if (gone.empty() || is_declared_part(run.source)) return;
  std::ranges::sort(gone);
  checks.push_back(
      {"missing-cases", GateOutcome::failed, "must_pass cases are missing: " + join_some(gone)});
}

// A label that lost its cases cannot be seen to fall.
void check_earlier_labels(const Pairing& pairing, const LoadedRun& earlier, const LoadedRun& run,
                          const GateOptions& options, Checks& checks) {
  if (is_declared_part(run.source) ||
      (pairing.cases_only_in_a == 0 && pairing.gold_changes.empty()))
    return;
  std::vector<bool> paired(earlier.outcomes.rows.size());
  for (const PairedRow& row : pairing.rows) paired[row.row_a] = true;
  std::set<std::string> relabelled;
  for (const GoldChange& change : pairing.gold_changes) relabelled.insert(change.id);
  const Classes classes = earlier.outcomes.classes();
  std::vector<std::size_t> had(classes.size());
  std::vector<std::size_t> kept(had.size());
  for (std::size_t at = 0; const Outcome& row : earlier.outcomes.rows) {
    const bool is_kept = paired[at++] && !relabelled.contains(case_id(earlier, row.item));
    classes.for_each_in(row.gold, [&](LabelId one) {
      ++had[one];
      kept[one] += is_kept ? 1 : 0;
    });
  }
  std::set<LabelId> golds;
  for (const Outcome& row : run.outcomes.rows)
    run.outcomes.classes().for_each_in(row.gold, [&](LabelId one) { golds.insert(one); });
  std::set<std::string> present;
  for (const LabelId gold : golds) present.insert(label_key(run.outcomes.classes().names()[gold]));
  std::vector<std::string> gone;
  std::vector<std::string> thinned;
  for (LabelId label = 0; label < had.size(); ++label) {
    const std::string& name = classes.names()[label];
    if (4 * kept[label] < had[label])
      (present.contains(label_key(name)) ? thinned : gone).push_back(name);
  }
  if (!gone.empty())
    checks.push_back(
        {"missing-labels", GateOutcome::failed, "labels are missing: " + join_some(gone)});
  if (!thinned.empty() && !options.min_shared) {
    checks.push_back({"shared-by-label", GateOutcome::inconclusive,
                      "under a quarter of the earlier cases are left of " + join_some(thinned)});
  }
}

GateCheck check_perturbed(const std::string& name, const Pairing& pairing, const LoadedRun& earlier,
                          const LoadedRun& run, double alpha) {
  const std::vector<PerturbedRow> before = perturbed_rows(earlier, name);
  const std::vector<PerturbedRow> now = perturbed_rows(run, name);
  ByUnit gains;
  for (const PairedRow& row : pairing.rows)
    gains.add(row.unit, (now[row.row_b].is_right ? 1 : 0) - (before[row.row_a].is_right ? 1 : 0),
              row.weight);
  const auto gain = gains.gathered<PairedDifference>();
  const bool held = gain.p_worse() > alpha;
  return {"perturbed:" + name, passed_if(held),
          fmt::format("with {}, accuracy changed by {:+.1f} points, which is {} beyond chance",
                      name, 100 * gain.mean(), held ? "no drop" : "a drop")};
}

Checks checks_against(const Pairing& pairing, const LoadedRun& earlier, const LoadedRun& run,
                      const GateOptions& options, double alpha) {
  std::vector<std::string> perturbed = perturbations_of(run);
  std::erase_if(perturbed, [&](const std::string& name) {
    return std::ranges::count(perturbations_of(earlier), name) == 0;
  });
  const double alpha_of_perturbed = perturbed.empty() ? 0 : share_for_perturbed * alpha;
  alpha -= alpha_of_perturbed;
  Checks checks;
  check_paired_tests(pairing, alpha, checks);
  if (checks.front().passed()) doubt_a_large_drop(pairing, alpha, options.margin, checks.front());
  if (const std::optional<double> most = options.max_drop) {
    const double drop = std::max(0.0, -pairing.leading().mean());
    checks.push_back(
        {"max-drop", passed_if(drop <= *most + bound_slack),
         fmt::format("{} {} by {:.4g}, and --max-drop is {}", pairing.leader().title,
                     pairing.leader().better == Direction::higher ? "fell" : "rose", drop, *most)});
  }
  for (const std::string& name : perturbed)
    checks.push_back(
        check_perturbed(name, pairing, earlier, run, alpha_of_perturbed / perturbed.size()));
  check_earlier_marks(earlier, run, checks);
  check_earlier_labels(pairing, earlier, run, options, checks);
  return checks;
}

// Only what the baseline has not shown already.
void add_anchor_checks(const Checks& held, Checks& checks) {
  if (worst_of(held) == GateOutcome::passed) {
    checks.push_back({"anchor", GateOutcome::passed, "since the anchor, " + held.front().finding});
  }
  for (const GateCheck& check : held) {
    const auto same = std::ranges::find(checks, check.name, &GateCheck::name);
    if (check.passed() || (same != checks.end() && same->outcome >= check.outcome)) continue;
    checks.push_back({"anchor:" + check.name, check.outcome, "since the anchor, " + check.finding,
                      check.to_settle});
  }
}

bool answer_the_same(const LoadedRun& a, const LoadedRun& b) {
  const Pairing pairing = pair_runs(a, b);
  return pairing.cases_only_in_a == 0 &&
         std::ranges::all_of(pairing.rows, [&](const PairedRow& row) {
           return pairing.of_leader ? row.a == row.b : row.gain() == 0;
         });
}

// A case added with each change must not let a slide start afresh each time.
bool is_on_changed_corpus(const Pairing& with_anchor, const LoadedRun& run) {
  const std::size_t lost = is_declared_part(run.source) ? 0 : with_anchor.cases_only_in_a;
  return 10 * (lost + with_anchor.cases_only_in_b + with_anchor.gold_changes.size()) >
         with_anchor.cases;
}

}  // namespace

GateOutcome worst_of(std::span<const GateCheck> checks) {
  return checks.empty() ? GateOutcome::passed
                        : std::ranges::max(checks, {}, &GateCheck::outcome).outcome;
}

std::vector<std::string> reasons_in(std::span<const GateCheck> checks) {
  std::vector<std::string> reasons;
  for (const GateCheck& check : checks) {
    if (!check.passed()) reasons.push_back(check.finding);
  }
  return reasons;
}

JudgedChange judge_change(const LoadedRun& anchor, const LoadedRun& baseline, const LoadedRun& run,
                          const GateOptions& options) {
  JudgedChange change{.pairing = pair_runs(baseline, run)};
  std::optional<Pairing> with_anchor;
  if (&anchor != &baseline) with_anchor = pair_runs(anchor, run);
  change.moves_anchor = is_on_changed_corpus(with_anchor ? *with_anchor : change.pairing, run);
  if (const auto few = too_few_shared(change.pairing, baseline, run, options)) {
    change.checks.push_back({"shared", GateOutcome::inconclusive, *few});
    return change;
  }
  if (with_anchor &&
      (answer_the_same(anchor, baseline) || too_few_shared(*with_anchor, anchor, run, options))) {
    with_anchor.reset();
  }
  change.checks = checks_against(change.pairing, baseline, run, options,
                                 options.alpha * (with_anchor ? 1 - share_for_anchor : 1));
  if (const std::optional<std::size_t> most = options.max_broken) {
    const std::size_t broken = fixed_and_broken(change.pairing, baseline, run).broken.count;
    change.checks.push_back(
        {"max-broken", passed_if(broken <= *most),
         fmt::format("{} broke, and --max-broken is {}", counted(broken, "case"), *most)});
  }
  if (with_anchor) {
    add_anchor_checks(
        checks_against(*with_anchor, anchor, run, options, options.alpha * share_for_anchor),
        change.checks);
  }
  const PairedDifference& gain = (with_anchor ? *with_anchor : change.pairing).leading();
  if (gain.mean() > 0 && gain.p_two_sided() <= options.alpha) change.moves_anchor = true;
  return change;
}

Checks judge_alone(const RunSummary& run, const GateOptions& options) {
  Checks checks;
  const std::vector<std::uint32_t>& items = run.rows->outcomes.must_pass;
  if (const std::set<std::uint32_t> marked(items.begin(), items.end()); !marked.empty()) {
    const std::vector<std::string> wrong = wrong_among(*run.rows, marked);
    checks.push_back({"must_pass", passed_if(wrong.empty()),
                      wrong.empty()
                          ? fmt::format("every must_pass case is right, of {}", marked.size())
                          : "must_pass cases are wrong: " + join_some(wrong)});
  }
  for (const Bound& bound : options.bounds) {
    const double value = figure_of(run, bound.figure);
    const bool held =
        bound.is_minimum ? value >= bound.limit - bound_slack : value <= bound.limit + bound_slack;
    checks.push_back({fmt::format("{} {}", bound.is_minimum ? "min" : "max", bound.figure),
                      passed_if(held),
                      fmt::format("{} is {:.4g}, and must be at {} {}", bound.figure, value,
                                  bound.is_minimum ? "least" : "most", bound.limit)});
    if (!held && bound.is_minimum && bound.figure == "pass_rate")
      checks.back().finding +=
          " in each case; the ids under it: " + join_some(cases_under(*run.rows, bound.limit));
  }
  return checks;
}

}  // namespace assay
