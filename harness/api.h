#pragma once

#include <vector>

#include "harness/compare/gate.h"
#include "harness/run/forecast.h"
#include "harness/suite/run_suite.h"

// The workbench on values in memory; the program is a caller like any other. A fault that the user
// can mend is thrown as an Error. Nothing is stored unless a folder is named.
//
// A run is passed as a RunSource: from `predictions_in_memory`, from `find_run` for a folder or a
// file, or the `source` of an earlier result.
namespace assay {

struct EvaluateOptions {
  ExperimentOptions experiment;
  Context context;  // The seed, jobs and limits. Without a cache folder, the user's is taken.
  Path out;         // Where runs are stored.
  SuiteSettings suite;
};

// A run for each classifier, in order. A case needs only a text and a label.
std::vector<RunSummary> evaluate(Job job, const EvaluateOptions& options = {},
                                 const Registry& registry = built_in_classifiers());

// A corpus of a suite.
struct SuiteJob {
  Job job;
  std::optional<ExperimentOptions> experiment;  // In place of those that all share.
};

// The same on several corpora or draws, with their table.
Results evaluate_suite(std::vector<SuiteJob> jobs, const EvaluateOptions& options = {},
                       const Registry& registry = built_in_classifiers());

// What that would ask and spend. Nothing is sent.
std::vector<RunForecast> forecast(std::vector<SuiteJob> jobs, EvaluateOptions options = {},
                                  const Registry& registry = built_in_classifiers());

struct ScoreOptions {
  LoadOptions load;
  SummaryOptions summary;
  std::vector<std::string> by;  // Columns that split a file into runs.
  std::string figure;
};

// The figures of each run, in order.
std::vector<RunSummary> score(const std::vector<RunSource>& runs, const ScoreOptions& options = {});

// The same, with their table if they are on several corpora or have several seeds.
Results score_suite(const NamedRuns& runs, const ScoreOptions& options = {});
Results score_suite(std::vector<LoadedRun> runs, const ScoreOptions& options,
                    const std::optional<SuiteRecord>& record = {});

// Every pair, in the order 1-2, 1-3, 2-3, with Holm's correction across them.
std::vector<Comparison> compare(const std::vector<RunSource>& runs,
                                const CompareOptions& options = {}, const LoadOptions& load = {});

// Against the baseline that `options` name. A stored run keeps its verdict in its folder.
GateResult gate(const NamedRuns& runs, const GateOptions& options);
GateResult gate(const RunSource& run, const RunSource& baseline, GateOptions options = {});

}  // namespace assay
