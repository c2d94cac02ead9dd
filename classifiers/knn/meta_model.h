#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "classifiers/knn/evidence.h"
#include "classifiers/training_set.h"

namespace assay {

// What the meta-model is given.
struct MetaFeatures {
  std::vector<Source> sources;
  std::size_t k = 0;
  bool balanced = false;  // Whether each label counts alike in training, whatever its cases.
};

// The logistic model that turns evidence into probabilities. It knows nothing of texts or vectors.
struct MetaModel {
  MetaFeatures features;
  std::vector<double> weights;
  double temperature = 1;
  double familiar_similarity = 0;  // Under this, a text is unlike the training cases.
  double log_loss = 0;             // The mean, on the held-out cases.
};

// `evidence[i]` is about `hold_out.cases[i]`, and owes nothing to that case's group.
MetaModel fit_meta_model(const TrainingSet& training, const HoldOut& hold_out,
                         std::span<const Evidence> evidence, const MetaFeatures& features);

// From 0, for a text that has nothing in common with the training cases or the signs, to 1.
double familiarity(const MetaModel& meta_model, const Evidence& evidence);

// By label. They move towards equal chances as familiarity falls. A `barred` label is given no say.
std::vector<double> label_probabilities(const MetaModel& meta_model, const TrainingSet& training,
                                        const Evidence& evidence,
                                        std::optional<std::uint32_t> barred = {});

}  // namespace assay
