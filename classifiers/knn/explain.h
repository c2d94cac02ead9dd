#pragma once

#include "classifiers/knn/evidence.h"
#include "classifiers/knn/meta_model.h"
#include "classifiers/training_set.h"
#include "classifiers/verdict.h"

namespace assay {

// The nearest training cases, and a sentence on them.
void add_neighbours(const Matches& neighbours, const TrainingSet& training, bool familiar,
                    Verdict& verdict);

// The likeliest label, with the probabilities, the nearest training cases and a sentence on them.
Verdict explained_verdict(const MetaModel& meta_model, const TrainingSet& training,
                          const Evidence& evidence);

}  // namespace assay
