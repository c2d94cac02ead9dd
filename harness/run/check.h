#pragma once

#include "classifiers/classifier.h"
#include "corpus/case.h"
#include "corpus/splits.h"
#include "corpus/task.h"
#include "harness/store/prediction.h"

namespace assay {

// All that a classifier may know of a case: never its label, evidence or note.
Query query_for(const Case& item, int repeat = 0);

std::vector<Query> queries_for(const Cases& cases);
std::vector<Example> examples_from(const Cases& cases);

// Checks a verdict's quotes against the text that was shown, and applies the task's floor. Every
// classifier's verdicts pass through here, and through nothing else.
Prediction judge(const Case& item, Verdict verdict, const Task& task);

}  // namespace assay
