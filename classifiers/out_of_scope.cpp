#include "classifiers/out_of_scope.h"

#include <algorithm>
#include <cmath>

namespace assay {

bool needs_a_floor(const Task& task, std::span<const std::string> trained_labels) {
  return task.abstain && !task.states_floor && task.min_confidence == 0 &&
         std::ranges::find(trained_labels, *task.abstain) == trained_labels.end();
}

double choose_floor(std::span<const FloorTrial> trials) {
  // A soft step, so that a few cases do not set the floor by themselves.
  const auto passes = [](double confidence, double floor) {
    constexpr double width = 0.02;
    return 1 / (1 + std::exp((floor - confidence) / width));
  };
  double best = 0;
  double most_right = 0;
  for (int hundredths = 0; hundredths < 100; ++hundredths) {
    const double floor = hundredths / 100.0;
    double right = 0;
    for (const FloorTrial& trial : trials) {
      if (trial.is_right) right += passes(trial.confidence, floor);
      right += 1 - passes(trial.without_its_label, floor);
    }
    if (right <= most_right) continue;
    best = floor;
    most_right = right;
  }
  return best;
}

}  // namespace assay
