#pragma once

#include <span>

#include "harness/suite/suite.h"

namespace assay {

// The columns and their cells, with no figures yet. The runs know their places; see `place_runs`.
std::vector<SuiteColumn> arrange(std::span<const RunSource* const> runs);
std::vector<SuiteColumn> arrange(std::span<const LoadedRun> runs);

// Whether a leaderboard of the runs would mix corpora, or take draws for rivals.
bool need_a_table(std::span<const SuiteColumn> columns);

// Marks the runs' ties, within each corpus. With a `record` they are a suite, however few they are.
Results tabulate(std::vector<RunSummary> runs, const std::string& figure = {},
                 const std::optional<SuiteRecord>& record = {});

}  // namespace assay
