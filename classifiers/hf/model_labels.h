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

// Which of the task's labels each output of a model stands for.
class OutputLabels {
 public:
  OutputLabels() = default;

  // With a `threshold`, each output stands alone. Refuses where a match is in doubt.
  OutputLabels(std::vector<std::string> names, std::optional<double> threshold, const Spec& spec,
               const Context& context);

  // By output. Empty where the task has no such label.
  const std::vector<std::string>& labels() const { return labels_; }

  Verdict verdict_from(std::span<const double> chances) const;

 private:
  Verdict set_from(std::span<const double> chances) const;

  std::vector<std::string> names_;  // As the model has them.
  std::vector<std::string> labels_;
  std::optional<double> threshold_;
};

}  // namespace assay
