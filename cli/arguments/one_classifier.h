#pragma once

#include <optional>

#include "cli/arguments/shared_parameters.h"

namespace assay::cli {

// The classifier that -c names, for a command that takes one. The config's are not taken unasked.
inline std::optional<Spec> named_classifier(const ClassifierFlags& flags, const Config& config) {
  if (flags.specs.empty()) return std::nullopt;
  const std::vector<Spec> specs = config.classifiers(flags.specs);
  if (specs.size() > 1)
    throw Error("this command takes one classifier", {"`assay eval` compares several"});
  return specs.front();
}

}  // namespace assay::cli
