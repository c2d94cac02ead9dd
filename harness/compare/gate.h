#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/compare/lineage.h"

namespace assay {

// One classifier, judged alone.
struct GateVerdict {
  RunSummary run;
  std::optional<RunSource> baseline;
  std::optional<RunSource> anchor;    // If the baseline came from a history.
  std::vector<std::string> replaced;  // The classifier whose place this one is taken to have.
  std::set<std::string> forerunners;  // All whose history it has taken over.
  std::string why_no_baseline;
  std::optional<Comparison> comparison;
  std::optional<double>
      could_miss;  // A loss in the leading figure of up to this could have passed.
  std::vector<GateCheck> checks;

  GateOutcome outcome() const { return worst_of(checks); }
  bool passed() const { return outcome() <= GateOutcome::accepted; }
};

struct GateResult {
  std::vector<GateVerdict> verdicts;
  std::optional<double> alpha_a_run;  // Of a suite, whose runs share the chance of a false alarm.

  // The classifier, and in a suite its corpus and draw.
  std::string title_of(const GateVerdict& verdict) const;

  GateOutcome outcome() const;
  bool passed() const { return outcome() <= GateOutcome::accepted; }

  // The findings of the checks that did not pass.
  std::vector<std::string> reasons() const;
};

// Leaves each verdict in its run's folder. A run that is unfit to be judged is an Error.
GateResult gate_runs(const NamedRuns& gated, const GateOptions& options);

}  // namespace assay
