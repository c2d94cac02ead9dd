#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "classifiers/knn/evidence.h"
#include "classifiers/knn/meta_model.h"
#include "classifiers/knn/space.h"
#include "classifiers/knn/training_set.h"

namespace assay {

// What is left empty is chosen on held-out training cases.
struct KnnSettings {
  std::optional<std::size_t> k;
  std::optional<double> c;
  std::optional<bool> vector;
  bool balanced = false;
  std::uint64_t seed = 0;
  std::size_t threads = 0;
};

// All that training leaves behind, but for what turns cases into vectors.
struct KnnModel {
  TrainingSet training;
  std::vector<Space> spaces;  // That of the features, if any, is the last.
  MetaModel meta_model;
  std::optional<MetaModel>
      text_meta_model;       // Weighs all but the features, if there is more to weigh.
  std::size_t held_out = 0;  // With none, the meta-model is an uncalibrated vote.
};

// `signs` is by training case, or empty.
KnnModel train_knn(TrainingSet training, std::vector<Points> points, const KnnSettings& settings,
                   std::span<const SignMatches> signs = {});

// `points` has the measures that the model was trained with, in the same order.
std::vector<Evidence> gather_evidence(const KnnModel& model, std::span<const Points> points,
                                      std::size_t threads);

}  // namespace assay
