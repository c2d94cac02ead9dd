#include "classifiers/hf/model_labels.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "classifiers/encoder/config.h"
#include "classifiers/set_verdict.h"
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

// By output: the task's label of that name, or else empty.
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

OutputLabels::OutputLabels(std::vector<std::string> names, std::optional<double> threshold,
                           const Spec& spec, const Context& context)
    : names_(std::move(names)), threshold_(threshold) {
  if (threshold && !context.task.takes_sets())
    throw spec.error("it gives several labels, and a case has one", {"give --kind multi"});
  if (!threshold && context.task.takes_sets())
    throw spec.error("it gives one label, and a case may have several",
                     {"if it was trained with a sigmoid on each output, add threshold=0.5"});
  labels_ = match_model_labels(names_, spec, context);
}

// An output that is no label of the task's is not asked for. Of several for one label, the highest
// counts.
Verdict OutputLabels::set_from(std::span<const double> chances) const {
  std::map<std::string, double> by_label;
  for (std::size_t at = 0; at < chances.size(); ++at) {
    if (!labels_[at].empty()) by_label[labels_[at]] = std::max(by_label[labels_[at]], chances[at]);
  }
  return set_verdict({by_label.begin(), by_label.end()},
                     std::vector(by_label.size(), threshold_.value_or(0)));
}

// Outputs that stand for one label add up.
Verdict OutputLabels::verdict_from(std::span<const double> chances) const {
  if (threshold_) return set_from(chances);
  Probabilities by_label;
  std::size_t likeliest_spare = chances.size();
  for (std::size_t at = 0; at < chances.size(); ++at) {
    const auto known = std::ranges::find(by_label, labels_[at], &Probabilities::value_type::first);
    if (known != by_label.end()) {
      known->second = std::min(known->second + chances[at], 1.0);
    } else if (!labels_[at].empty()) {
      by_label.emplace_back(labels_[at], chances[at]);
    } else if (likeliest_spare == chances.size() || chances[at] > chances[likeliest_spare]) {
      likeliest_spare = at;
    }
  }
  Verdict verdict = likeliest_verdict(std::move(by_label));
  if (likeliest_spare == chances.size() || chances[likeliest_spare] <= verdict.confidence)
    return verdict;
  return failed_verdict("unknown_label", fmt::format("\"{}\" is not one of the task's labels",
                                                     names_[likeliest_spare]));
}

}  // namespace assay
