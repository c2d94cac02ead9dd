#include "classifiers/hf/model_labels.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "classifiers/encoder/config.h"
#include "support/text/text.h"

namespace assay {
namespace {

void require_a_classifier(const ModelFiles& files, const Json& config) {
  for (const Json& name : member_of(config, "architectures")) {
    if (name.is_string() && name.get<std::string>().ends_with("ForSequenceClassification"))
      continue;
    throw Error(fmt::format("{} is a {}, not a fine-tuned sequence classifier", files.name,
                            name.is_string() ? name.get<std::string>() : dump_json(name)),
                {"to use it as an embedder, write knn:, linear: or zero-shot: in place of hf:"});
  }
  const std::string problem = text_in(config, "problem_type");
  if (!problem.empty() && problem != "single_label_classification" &&
      !gives_several_labels(files)) {
    throw files.unsupported("its problem_type is " + problem);
  }
}

// transformers calls an output that was given no name LABEL_N, which tells only its position.
bool rests_on_position(const std::string& name, const Task& task) {
  const auto is_it = [&](const std::string& other) { return fold_case(other) == fold_case(name); };
  return name.starts_with("LABEL_") && parse_number(label_key(name)) &&
         std::ranges::none_of(task.labels, is_it, &Label::name) &&
         std::ranges::none_of(task.other_names, is_it, &LabelMap::value_type::first);
}

}  // namespace

bool gives_several_labels(const ModelFiles& files) {
  return text_in(files.json("config.json"), "problem_type") == "multi_label_classification";
}

std::vector<std::string> read_model_labels(const ModelFiles& files) {
  const Path file = files.path("config.json");
  read_encoder_config(file);
  const Json config = files.json("config.json");
  require_a_classifier(files, config);
  const Json& listed = member_of(config, "id2label");
  if (listed.is_null()) return {"LABEL_0", "LABEL_1"};
  std::vector<std::string> names;
  while (names.size() < listed.size()) {
    const Json& name = member_of(listed, std::to_string(names.size()).c_str());
    if (name.is_null() || name.is_structured()) {
      throw Error(Place{file.string()}, fmt::format("id2label has no name for {}", names.size()),
                  {"number the labels from 0, with none left out"});
    }
    names.push_back(name.is_string() ? name.get<std::string>() : dump_json(name));
  }
  if (names.size() < 2) throw files.unsupported("it gives one score, and no choice of labels");
  return names;
}

std::vector<std::string> match_model_labels(const std::vector<std::string>& names, const Spec& spec,
                                            const Context& context) {
  const Task& task = context.task;
  std::vector<std::string> matched;
  std::vector<std::string> spare;
  std::vector<std::string> by_position;
  bool has_bare_outputs = false;
  for (const std::string& name : names) {
    const Label* label = task.label_answered(name);
    matched.push_back(label == nullptr ? "" : label->name);
    if (label == nullptr) spare.push_back(name);
    if (!rests_on_position(name, task)) continue;
    has_bare_outputs = true;
    if (label != nullptr) by_position.push_back(name + " as " + label->name);
  }
  std::vector<std::string> unmet = task.label_names();
  std::erase_if(unmet, [&](const std::string& label) {
    return label == task.abstain || std::ranges::count(matched, label) > 0;
  });
  if (has_bare_outputs ? !spare.empty() || !unmet.empty() : !spare.empty() && !unmet.empty()) {
    throw spec.error(
        "cannot tell which of the model's labels is which of the corpus's",
        {"the model's that have no match: " + (spare.empty() ? "none" : join_some(spare)),
         "the corpus's that have none: " + (unmet.empty() ? "none" : join_some(unmet)),
         fmt::format("pair each with --label-map, as in --label-map '{}=LABEL'",
                     spare.empty() ? names.front() : spare.front())});
  }
  const auto tell = [&](const std::vector<std::string>& labels, std::string_view what) {
    if (!labels.empty())
      context.notify(fmt::format("{}: {} {}", spec.name, what, join_some(labels)));
  };
  tell(by_position, "its labels have only numbers, so it reads");
  tell(spare,
       task.takes_sets()
           ? "these outputs of the model's are no labels of the corpus, and are left out:"
           : "these answers of the model's are no labels of the corpus, and count as wrong:");
  tell(unmet, "the model never answers");
  return matched;
}

}  // namespace assay
