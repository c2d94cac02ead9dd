#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "corpus/formats/read_corpus.h"
#include "harness/store/prediction.h"

namespace assay {

struct ClassifyOptions {
  std::vector<std::string> files;
  bool lines = false;        // Each line of a file is a text of its own.
  bool cases = false;        // Each file is a corpus, with or without labels.
  bool whole = false;        // Each file is one text, even a table.
  std::optional<Spec> spec;  // Absent: the task's rules, else the lexical model.
  std::string task;          // Empty: that of the model or training corpus, else ci-failures.
  std::string train;         // Empty: the built-in corpus, if it is of the task.
  std::string corpus;        // The config's, for a learner that has nothing else to learn from.
  ReadOptions reading;
  std::optional<double> min_confidence;
  std::string abstain;
};

struct Classified {
  std::string classifier;
  Task task;
  std::vector<Prediction> verdicts;  // In the order of the files. They have no gold label.
};

// `context` is complete but for its task.
Classified classify_files(const ClassifyOptions& options, const Registry& registry,
                          Context context);

// Gives the cases, with their texts as the context's task wants them shown.
using CasesFor = std::function<std::vector<Case>(const Context&)>;

// The same for cases from elsewhere; `options.files` plays no part.
Classified classify_cases(const ClassifyOptions& options, const CasesFor& cases_for,
                          const Registry& registry, Context context);

}  // namespace assay
