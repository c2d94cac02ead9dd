#pragma once

#include <vector>

namespace assay {

// A label's chance for a case that was held out, and whether the case has it.
struct HeldOutChance {
  double chance = 0;
  bool is_present = false;
  double weight = 1;  // It stands for so many cases.
};

// From which chance on the label is given, for the best F1.
double choose_threshold(std::vector<HeldOutChance> trials);

}  // namespace assay
