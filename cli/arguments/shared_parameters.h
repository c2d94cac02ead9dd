#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments/command.h"
#include "harness/report/runs_report.h"

namespace assay::cli {

// Parameters that several commands take, each set with the fields that it fills.

// How classifiers are run.
struct ClassifierFlags {
  std::vector<std::string> specs;
  std::uint64_t seed = 0;
  std::size_t jobs = 0;
  std::optional<double> timeout_seconds;
  bool no_cache = false;
  bool trust_cache = false;
  std::optional<double> max_cost;
  Path prices;

  std::vector<Parameter> parameters();
  Context context(const Invocation& invocation) const;
};

std::vector<Parameter> detail_parameters(Detail& detail);

// The options for reading runs, with the invocation's limits and notices.
LoadOptions completed(LoadOptions options, const Invocation& invocation);

// A word that is no file, but the name of a classifier in the folder, stands for its newest run.
Parameter runs_folder_parameter(Path& folder);
std::vector<std::string> with_names_resolved(std::vector<std::string> runs, const Path& folder);

// Warnings first, then the report. A run that is no score makes the status 2.
ExitStatus show_runs(const RunsReport& report, Console& console);

std::vector<Parameter> joined(const std::vector<std::vector<Parameter>>& lists);

}  // namespace assay::cli
