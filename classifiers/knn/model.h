#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "classifiers/knn/evidence.h"
#include "classifiers/knn/meta_model.h"
#include "classifiers/knn/space.h"
#include "classifiers/multi_label/tagger.h"
#include "classifiers/training_set.h"

namespace assay {

struct KnnSettings {
  std::size_t k = 10;
  std::optional<double> c;  // Else it is chosen on held-out cases.
  bool vector = true;
  bool balanced = false;
  bool chooses_floor = false;
  std::uint64_t seed = 0;
  std::size_t threads = 0;
};

// All that training leaves behind, but for what turns cases into vectors.
struct KnnModel {
  TrainingSet training;
  std::vector<Space> spaces;  // That of the features, if any, is the last.
  MetaModel meta_model;
  std::optional<MetaModel>
      text_meta_model;           // Weighs all but the features, if there is more to weigh.
  std::size_t held_out = 0;      // With none, the meta-model is an uncalibrated vote.
  double floor = 0;              // If one was chosen. A model file has it in its task.
  std::optional<Tagger> tagger;  // In place of the meta-model, where a case has several labels.
};

// What the task tells beside the cases. Either may be empty.
struct TaskKnowledge {
  std::span<const SignMatches> signs;  // By training case.
  std::vector<Points> labels;          // By space, a point a label: its description or name.
};

KnnModel train_knn(TrainingSet training, std::vector<Points> points, const KnnSettings& settings,
                   const TaskKnowledge& known = {});

// `points` has the measures that the model was trained with, in the same order.
std::vector<Evidence> gather_evidence(const KnnModel& model, std::span<const Points> points,
                                      std::size_t threads);

}  // namespace assay
