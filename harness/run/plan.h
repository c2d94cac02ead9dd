#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/splits.h"
#include "corpus/task.h"
#include "corpus/tools/copies.h"
#include "harness/store/run_record.h"
#include "support/error.h"

namespace assay {

struct PlanOptions {
  std::optional<Split> on;
  std::optional<std::size_t> folds;
  std::string split_by;  // "time", a slice, or empty.
  double holdout = 0.3;  // The newest share that is scored, by time and without `folds`.
  std::uint64_t seed = 0;
  bool keep_leaks = false;  // Whether copies are taken for unrelated cases.
};

// A classifier that learns is trained on `training` to be asked about `held_out`.
struct Fold {
  Cases training;
  Cases held_out;
};

// Which cases can be scored, and what may be learnt from for each. It is made from the whole
// corpus, before any subset or shard is picked.
struct Plan {
  Cases scored;
  std::string scored_on;    // "all", "newest", or the name of a split.
  std::vector<Fold> folds;  // Their held-out cases make up `scored`. None if nothing can be learnt.
  std::string training;     // In words.
  std::optional<Error> obstacle;  // Why nothing can be learnt.
  bool lacks_training = false;    // Whether that is for want of a training side.
  Copies::Groups groups;          // That make each set of copies one unit.
  CopyCounts copies;
  Cases pool;  // The training cases, where they are not the scored ones, until `ready_pool`.
  std::string pool_name;
};

// `train` may be null.
Plan make_plan(const Corpus& corpus, const Corpus* train, const PlanOptions& options);

// Takes the copies of scored cases out of training. That is slow, so it waits for a classifier that
// learns.
void ready_pool(Plan& plan, const PlanOptions& options);

// What may be learnt from in a corpus: all but its test and validation splits.
Cases training_side(const Corpus& corpus);

// The same without the copies of those splits' cases, and with copies in one group.
Cases ready_training_side(Corpus& corpus, bool keep_leaks);

// For a plan that keeps its leaks: a warning if held-out cases have their text, nearly their text,
// or their group on the training side too.
std::optional<std::string> check_for_leaks(const Plan& plan);

// A warning if scored cases have a label that no fold is trained on, and that is not the task's
// abstain label.
std::optional<std::string> check_for_untrained_labels(const Plan& plan, const Task& task);

std::string split_name(Split split);

}  // namespace assay
