#pragma once

#include <memory>
#include <vector>

#include "harness/run/experiment.h"
#include "harness/suite/suite.h"

namespace assay {

struct SuiteSettings {
  std::string figure;                // That fills the table and ranks. Empty: the leading one.
  std::vector<std::string> command;  // For the record: what runs the suite again.
  Path against;                      // A record to compare with, in place of the folder's last.
};

// Runs every classifier on every corpus and draw, or those of them that fall to `shard`. A cell
// that fails does not end the rest. With `out`, it keeps a record there, and takes over the
// finished runs of an attempt that was stopped or had failures.
Results run_suite(std::vector<std::unique_ptr<Experiment>> experiments, const Registry& registry,
                  const Path& out, std::optional<Shard> shard, const SuiteSettings& settings);

}  // namespace assay
