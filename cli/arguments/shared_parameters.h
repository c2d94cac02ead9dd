#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments/command.h"
#include "harness/api.h"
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

// A word that is no file, but the name of a classifier in the folder, stands for its newest run,
// and in a suite for all of its runs there.
Parameter runs_folder_parameter(Path& folder);
std::vector<std::string> with_names_resolved(const std::vector<std::string>& runs,
                                             const Path& folder);

// The same as runs, with those of folders and records; see `find_named_runs`.
NamedRuns runs_to_show(const std::vector<std::string>& words, const Path& folder,
                       const Invocation& invocation);

Parameter figure_parameter(std::string& figure);

// How runs are read for a table: the floor, a file's columns, and the figure.
std::vector<Parameter> table_parameters(ScoreOptions& options);

// Warnings first, then the report. A run that is no score makes the status 2.
ExitStatus show_runs(const RunsReport& report, Console& console);

std::vector<Parameter> joined(const std::vector<std::vector<Parameter>>& lists);

}  // namespace assay::cli
