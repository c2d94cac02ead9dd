#pragma once

#include <span>
#include <string>

#include "corpus/task.h"

namespace assay {

// Whether the task leaves its floor open, and has an abstain label that there are no cases of.
bool needs_a_floor(const Task& task, std::span<const std::string> trained_labels);

// A held-out training case, which also stands in for a text that is out of scope.
struct FloorTrial {
  bool is_right = false;
  double confidence = 0;
  double without_its_label = 0;  // The confidence, had training lacked its label.
};

// The floor at which most are right, if half of all texts are out of scope.
double choose_floor(std::span<const FloorTrial> trials);

}  // namespace assay
