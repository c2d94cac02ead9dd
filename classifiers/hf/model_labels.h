#pragma once

#include <string>
#include <vector>

#include "classifiers/encoder/model_files.h"
#include "classifiers/registry.h"

namespace assay {

// Whether its config says that each output stands alone.
bool gives_several_labels(const ModelFiles& files);

// By output. Refuses a model that is no sequence classifier, without asking for its weights.
std::vector<std::string> read_model_labels(const ModelFiles& files);

// By output: the task's label of that name, or else empty. Refuses where that is in doubt.
std::vector<std::string> match_model_labels(const std::vector<std::string>& names, const Spec& spec,
                                            const Context& context);

}  // namespace assay
