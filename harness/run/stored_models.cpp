#include "harness/run/stored_models.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/run/predict.h"
#include "support/text/text.h"

namespace assay {

Task task_for_model(Task stored, std::span<const std::string> labels) {
  std::vector<Label> unknown;
  for (const std::string& label : labels) {
    if (stored.find_label(label) == nullptr) unknown.push_back({label});
  }
  if (unknown.size() == labels.size()) {
    throw Error(
        "the corpus has none of the model's labels",
        {"the model's: " + join_some(stored.label_names()), "the corpus's: " + join_some(labels)});
  }
  stored.labels.insert(stored.labels.end(), unknown.begin(), unknown.end());
  return stored;
}

std::optional<std::string> check_model_for_leaks(const Spec& spec, const Classifier& classifier,
                                                 const Cases& scored, bool keep_leaks) {
  std::vector<std::string> leaked;
  for (const Case* item : scored) {
    if (classifier.was_trained_on(query_for(*item))) leaked.push_back(item->id);
  }
  if (leaked.empty()) return std::nullopt;
  const std::string share =
      fmt::format("{} of {}", with_commas(leaked.size()), counted(scored.size(), "scored case"));
  if (2 * leaked.size() > scored.size()) {
    throw spec.error(
        fmt::format("the model was trained on {}, so the score would mean nothing", share),
        {"score it on other cases, or leave out model= to cross-validate"});
  }
  std::ranges::sort(leaked);
  if (!keep_leaks) {
    throw spec.error(fmt::format("the model was trained on {} ({})", share, join_some(leaked, 3)),
                     {"leave out model= and give --train, which leaves those out of training",
                      "or score it all the same with --keep-leaks"});
  }
  return fmt::format("leak: {} share a text with the model's training cases ({})", share,
                     join_some(leaked, 3));
}

}  // namespace assay
