#pragma once

#include "classifiers/verdict.h"
#include "corpus/task.h"
#include "support/json/json.h"

namespace assay::python {

// Of a transformers pipeline's answer, or of {LABEL: probability}. Empty for any other.
Probabilities scores_in_answer(const Json& answer);

// The verdict in what a function returned; docs/python.md lists the forms.
Verdict read_answer(const Json& answer, const Task& task);

}  // namespace assay::python
