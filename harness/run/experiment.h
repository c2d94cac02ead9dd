#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "corpus/tools/prepare.h"
#include "harness/run/plan.h"
#include "harness/run/selection.h"
#include "harness/store/run_record.h"

namespace assay {

struct ExperimentOptions {
  std::string corpus = default_corpus;
  std::string train;               // Empty: the corpus's own split, else folds.
  std::string task;                // Empty: chosen by the labels.
  std::optional<Task> model_task;  // That of a model file, for when `task` is empty.
  std::string text_column;
  std::string label_column;
  PlanOptions plan;  // Its seed is the context's.
  std::size_t repeats = 1;
  std::optional<double> min_confidence;
  Selection selection;
  std::optional<Shard> shard;
  std::string positive;
  bool learning_curve = false;
};

// The questions that every classifier of one `eval` is asked.
class Experiment {
 public:
  // `context` is complete but for its task.
  Experiment(const ExperimentOptions& options, Context context);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  const Context& context() const { return context_; }
  const ExperimentOptions& options() const { return options_; }
  std::size_t repeats() const { return record_.settings.repeats; }

  // Of every case that can be scored, whether or not this subset or shard asks it.
  std::vector<Query> all_queries() const;

  // The cases to ask about, and what to train on first. Without `learns` there is one fold, with
  // no training.
  std::vector<Fold> folds(const Spec& spec, bool learns);

  // The record of a run of this experiment, before it starts.
  RunRecord record_for(const Spec& spec, const Classifier& classifier) const;

  // Gives each set of copies one group. It comes after `folds`, which needs the corpus's own.
  void join_copies();

 private:
  void read_corpora(const ExperimentOptions& options);
  void choose_cases(const ExperimentOptions& options);

  ExperimentOptions options_;
  Context context_;
  Corpus corpus_;
  std::optional<Corpus> train_;
  Plan plan_;
  Cases asked_;
  RunRecord record_;
};

}  // namespace assay
