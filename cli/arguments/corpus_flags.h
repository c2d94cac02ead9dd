#pragma once

#include <string>
#include <vector>

#include "cli/arguments/command.h"
#include "harness/api.h"

namespace assay::cli {

// What `eval` is told of a corpus. In a suite, each may have its own.
struct CorpusFlags {
  std::string train;
  std::string task;
  ReadOptions reading;
  ExperimentOptions experiment;

  std::vector<Parameter> parameters();
};

// A corpus that `eval` is to read.
struct CorpusEntry {
  std::string name;  // Empty: its own.
  std::string path;
  CorpusFlags flags;
  std::vector<std::string> classifiers;      // Empty: those of the command.
  std::optional<CorpusTables> tables;        // In place of `path`,
  std::optional<CorpusTables> train_tables;  // and of `flags.train`.
};

// Those of `corpora` in the config. A flag or a variable beats a corpus's table, which beats the
// file's top.
std::vector<CorpusEntry> corpora_in(const Config& config, const Invocation& invocation);

// `specs` are the classifiers that were typed, which beat a corpus's own.
SuiteJob read_job(const CorpusEntry& corpus, const std::vector<std::string>& specs,
                  const Invocation& invocation);

}  // namespace assay::cli
