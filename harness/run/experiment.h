#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "classifiers/registry.h"
#include "corpus/tools/prepare.h"
#include "harness/run/plan.h"
#include "harness/run/predict.h"
#include "harness/run/selection.h"
#include "harness/store/run_record.h"

namespace assay {

// What is to be evaluated, on what.
struct Job {
  Corpus corpus;
  std::vector<Spec> classifiers;  // Empty: those that need no service and apply to the task.
  std::optional<Corpus> train;    // Absent: the corpus's own split, else folds.
  std::optional<Task> task;       // Absent: that of a model file, else one chosen by the labels.
};

struct ExperimentOptions {
  PlanOptions plan;  // Its seed is the context's.
  std::size_t repeats = 1;
  std::optional<double> min_confidence;
  std::string abstain;  // The label of an abstention, in place of the task's.
  Selection selection;
  std::optional<Shard> shard;
  std::string positive;
  bool learning_curve = false;
  std::vector<std::size_t> per_label;  // Sizes of training samples, where 0 is all. Empty: all.
  std::optional<std::size_t> draws;    // Of each size.
  std::vector<std::string> perturb;    // By `perturbation_names`.
};

// The questions that every classifier of one `eval` is asked.
class Experiment {
 public:
  // `context` is complete but for its task.
  Experiment(Job job, ExperimentOptions given, const Registry& registry, Context context);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  const Context& context() const { return context_; }
  const std::vector<Spec>& classifiers() const { return classifiers_; }
  const ExperimentOptions& options() const { return options_; }
  const RunRecord& shared_record() const { return record_; }  // What no classifier changes.
  std::size_t repeats() const { return record_.settings.repeats; }

  // Of every case that can be scored, whether or not this subset or shard asks it.
  std::vector<Query> all_queries() const;

  // Each case once a repeat, with the variants that `record` names.
  std::vector<Question> questions(const Cases& cases, const RunRecord& record) const;

  // The cases to ask about, and what to train on first. Without `learns` there is one fold, with
  // no training.
  std::vector<Fold> folds(const Spec& spec, bool learns);

  // The record of a run of this experiment, before it starts.
  RunRecord record_for(const Spec& spec, const Classifier& classifier) const;

  // Gives each set of copies one group. It comes after `folds`, which needs the corpus's own.
  void join_copies();

 private:
  void choose_cases(const ExperimentOptions& options);

  ExperimentOptions options_;
  Context context_;
  std::vector<Spec> classifiers_;
  Corpus corpus_;
  std::optional<Corpus> train_;
  Plan plan_;
  Cases asked_;
  std::unordered_map<const Case*, std::vector<Variant>> variants_;  // In the order of `perturb`.
  RunRecord record_;
};

}  // namespace assay
