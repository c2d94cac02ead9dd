#pragma once

#include <span>
#include <string>
#include <vector>

#include "classifiers/classifier.h"
#include "support/numerics/vectors.h"

namespace assay {

// How one numeric feature is standardised. Its tails are first drawn in, by asinh of the distance
// from the median, so that a count or a duration with a few huge values still tells the rest apart.
struct FeatureScale {
  std::string name;
  double median = 0;
  double spread = 1;  // The median distance from the median, among values that differ from it.
  double mean = 0;    // This and the next are taken after asinh.
  double deviation = 1;
  double missing_share = 0;
};

struct FeatureScales {
  std::vector<FeatureScale> features;  // Only those that vary, or are sometimes missing.
  bool knows_bare_cases = false;       // Whether a fair share of training cases had no features.
};

FeatureScales learn_scales(std::span<const Query> training);

// A missing value counts as the mean, and is flagged in a column of its own if training cases
// lacked it too. The squared length is 1 on average.
Vectors standardise(const FeatureScales& scales, std::span<const Query> queries);

// Whether it has none of the features, which the training cases nearly always had.
bool lacks_features(const FeatureScales& scales, const Query& query);

}  // namespace assay
