#pragma once

#include <string>
#include <vector>

#include "harness/store/run_record.h"

namespace assay {

struct Change {
  std::string what;  // "prompt", "model digest", "corpus", ...
  std::string before;
  std::string after;
};

// What differs between two runs that could explain a difference in their figures.
std::vector<Change> changes_between(const RunRecord& before, const RunRecord& after);

}  // namespace assay
