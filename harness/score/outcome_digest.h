#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/score/summary.h"
#include "support/json/json.h"

namespace assay {

// Enough of a run for a paired test against another on the same cases, in a bit a case when there
// are no repeats or groups. Cases are in the order of their gold label, then their id.
struct OutcomeDigest {
  std::string cases;  // A hash of the ids and gold labels: digests pair only when it is equal.
  std::uint32_t repeats = 1;
  std::vector<std::pair<std::string, std::size_t>> labels;  // Gold, with their numbers of cases.
  std::string right;                                        // Packed.
  std::string groups;                                       // Packed; empty without groups.

  // Where it matters what a wrong answer was: the run's labels, and by row the place of its answer.
  LabelScheme scheme;
  std::vector<std::string> vocabulary;
  std::string answers;          // Packed.
  std::vector<double> weights;  // By case. Empty if there are none.

  std::size_t size() const;

  // For each case: how many of its repeats are right, and its unit.
  std::vector<std::uint32_t> right_counts() const;
  std::vector<std::uint32_t> units() const;
};

// Nothing if the cases are repeated unevenly.
std::optional<OutcomeDigest> digest_of(const LoadedRun& run);

// The run that a digest stands for, with no ids. Of single labels it knows only which were wrong.
LoadedRun run_of(const OutcomeDigest& digest);

// The same with the ids of `like`, if it is of the same cases.
std::optional<LoadedRun> restored_run(const OutcomeDigest& digest, const RunSource& source,
                                      const LoadedRun& like);

void to_json(Json& json, const OutcomeDigest& digest);

// Nothing if it is damaged, or of a later format.
std::optional<OutcomeDigest> digest_in(const Json& json);

}  // namespace assay
