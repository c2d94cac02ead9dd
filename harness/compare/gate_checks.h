#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/compare/bounds.h"
#include "harness/compare/comparison.h"

namespace assay {

struct GateOptions {
  Path baseline;                         // A run, a predictions file, or a folder of runs.
  std::vector<RunSource> baseline_runs;  // In place of that: one, or those of an evaluation.
  bool allow_missing_baseline = false;
  bool accept = false;  // The change from the earlier runs is meant.
  double alpha = usual_alpha;
  double margin = 0.05;  // A drop of this much is not passed for want of evidence.
  std::optional<double> max_drop;
  std::optional<std::size_t> max_broken;
  std::optional<std::size_t> min_shared;
  std::vector<Bound> bounds;
  LoadOptions load;
};

// From best to worst.
enum class GateOutcome { passed, accepted, inconclusive, failed };

struct GateCheck {
  // Either would be enough.
  struct ToSettle {
    std::size_t cases = 0;
    std::size_t repeats = 0;
  };

  std::string name;
  GateOutcome outcome = GateOutcome::passed;
  std::string finding;
  std::optional<ToSettle> to_settle;
  bool can_be_accepted = false;  // It is about the change, where a bound is about the run alone.

  bool passed() const { return outcome <= GateOutcome::accepted; }
};

GateOutcome worst_of(std::span<const GateCheck> checks);

// The findings of those that did not pass.
std::vector<std::string> reasons_in(std::span<const GateCheck> checks);

struct JudgedChange {
  Pairing pairing;  // With the baseline.
  std::vector<GateCheck> checks;
  bool moves_anchor = false;  // If it passes.
};

// All that depends on earlier runs. The anchor may be the baseline itself.
JudgedChange judge_change(const LoadedRun& anchor, const LoadedRun& baseline, const LoadedRun& run,
                          const GateOptions& options);

// The run's own must_pass cases, and the bounds.
std::vector<GateCheck> judge_alone(const RunSummary& run, const GateOptions& options);

}  // namespace assay
