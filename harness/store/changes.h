#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/store/run_record.h"

namespace assay {

struct Change {
  std::string what;  // "prompt", "model digest", "corpus", ...
  std::string before;
  std::string after;

  auto operator<=>(const Change&) const = default;
};

// All that could explain a difference in a run's figures, with hashes in full.
using RunFacts = std::map<std::string, std::string>;
RunFacts facts_of(const RunRecord& record);

// Those that differ, with hashes shortened.
std::vector<Change> changes_between(const RunFacts& before, const RunFacts& after);

inline std::vector<Change> changes_between(const RunRecord& before, const RunRecord& after) {
  return changes_between(facts_of(before), facts_of(after));
}

}  // namespace assay
