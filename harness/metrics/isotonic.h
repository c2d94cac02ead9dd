#pragma once

#include <span>
#include <vector>

#include "harness/metrics/calibration.h"

namespace assay {

// The rising function from confidence to the chance of being right that fits some confidences best.
class Isotonic {
 public:
  // The confidences are sorted, and there is at least one.
  explicit Isotonic(std::span<const Confidence> confidences);

  // Linear between the fitted steps and level beyond them, as in scikit-learn.
  double operator()(double confidence) const;

 private:
  struct Block {
    double low;
    double high;
    double right;
    double count;

    double accuracy() const { return right / count; }
  };

  std::vector<Block> blocks_;
};

}  // namespace assay
