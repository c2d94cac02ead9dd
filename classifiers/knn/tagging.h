#pragma once

#include <span>
#include <vector>

#include "classifiers/knn/model.h"

namespace assay {

// knn where a case has several labels. The training set's labels are then the sets.

// `labels` has, by space, a point for each of `members`: what is said of it. It may be empty.
void train_tagging(KnnModel& model, const SetMembers& members, std::span<const Points> labels,
                   const KnnSettings& settings);

std::vector<Verdict> tagging_verdicts(const KnnModel& model, std::span<const Points> points,
                                      std::size_t threads);

}  // namespace assay
