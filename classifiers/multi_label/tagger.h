#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classifiers/label_regressions.h"
#include "classifiers/multi_label/one_label.h"
#include "classifiers/verdict.h"

namespace assay {

// The labels that the training cases' sets are made of.
struct SetMembers {
  std::vector<std::string> names;  // Sorted.
  std::vector<Numbers> of_set;     // By the training set's label.
};

SetMembers members_of_sets(const TrainingSet& training);

// Gives each label a chance of its own, and a threshold.
struct Tagger {
  std::vector<std::string> names;
  std::vector<VectorModel> regressions;  // By view. Their logits add up,
  std::vector<double> vote_weights;      // with so much for the neighbours, by view and label.
  std::vector<double> thresholds;
  std::vector<double> cs;  // By view. Not stored.

  // Both are by view. `votes` may be empty.
  Verdict verdict_on(std::span<const RowView> vectors, std::span<const SparseVector> votes) const;
};

// As a JSON object, by label.
std::string describe_thresholds(const Tagger& tagger);

struct TaggerProblem {
  const TrainingSet& training;
  const SetMembers& members;
  std::vector<VectorView> views;
  std::vector<SparseRows>
      votes;  // By view, then label: its share of each case's neighbours. May be empty.
  std::optional<double> c;
  std::uint64_t seed = 0;
  std::size_t threads = 0;
};

// One regression a label and view. A second, which all labels share, weighs their held-out logits
// with the votes, the label's frequency and the likeness to its name, and so calibrates them.
// Each label then moves from those weights as far as its own cases bear out.
Tagger train_tagger(const TaggerProblem& problem);

}  // namespace assay
