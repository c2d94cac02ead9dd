#pragma once

#include <optional>
#include <span>
#include <string>

#include "classifiers/registry.h"
#include "corpus/splits.h"

namespace assay {

// A model file's task, with any of a corpus's `labels` that it lacks: the model gets those wrong.
// Refuses a corpus that has none of the model's labels.
Task task_for_model(Task stored, std::span<const std::string> labels);

// Refuses a model from a file that learnt from any of the `scored` cases. With `keep_leaks`, only
// if it learnt from most of them; fewer get this warning.
std::optional<std::string> check_model_for_leaks(const Spec& spec, const Classifier& classifier,
                                                 const Cases& scored, bool keep_leaks);

}  // namespace assay
