#pragma once

#include <functional>
#include <string>

#include "classifiers/embedders/text_encoder.h"
#include "classifiers/registry.h"

namespace assay {

// The folder or the hub repository that a SPEC's target names. No target names all-MiniLM-L6-v2.
std::string model_name(const Spec& spec);

using LoadModel = std::function<void(const ModelFiles&, const EncoderOptions&, FileDigests&)>;

// Calls `load` with that model's files, which are downloaded as it asks for them. A dry run gives
// up where it would have to download. Else a model that cannot be got is Unavailable.
void open_model(const Spec& spec, const Context& context, const LoadModel& load);

}  // namespace assay
