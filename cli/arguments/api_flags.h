#pragma once

#include <variant>
#include <vector>

#include "cli/arguments/corpus_flags.h"
#include "cli/arguments/shared_parameters.h"
#include "harness/report/comparison_report.h"

// The flags that decide what each call of the API gives, whoever shows it. They are also the
// options of the Python package.
namespace assay::cli {

struct EvalFlags {
  CorpusFlags corpus;
  ClassifierFlags classifiers;
  SuiteSettings suite;
  Path out;

  std::vector<Parameter> parameters();
  EvaluateOptions options(const Invocation& invocation) const;
};

struct ScoreFlags {
  ScoreOptions options;

  std::vector<Parameter> parameters();
  Results score(const NamedRuns& runs, const Invocation& invocation) const;
};

struct CompareFlags {
  CompareOptions options;
  LoadOptions load;
  std::string figure;

  std::vector<Parameter> parameters();

  // Rivals on several corpora or draws give their table.
  std::variant<ComparisonReport, RunsReport> compare(const NamedRuns& named, Detail detail,
                                                     const Invocation& invocation) const;
};

struct GateFlags {
  GateOptions options;

  std::vector<Parameter> parameters();

  // The baseline may be the name of a classifier in `runs_folder`.
  GateResult gate(const NamedRuns& runs, const Path& runs_folder,
                  const Invocation& invocation) const;
};

}  // namespace assay::cli
