#include "python/engine/answers.h"

#include <nlohmann/json.hpp>

#include <set>

#include "classifiers/set_verdict.h"
#include "classifiers/verdict_json.h"
#include "harness/import/score_cells.h"

namespace assay::python {
namespace {

bool names_its_label(const Json& answer) {
  return answer.is_object() && !answer.contains("scores") &&
         (answer.contains("label") || answer.contains("labels") ||
          member_of(answer, "error").is_string());
}

// In the form that `exec:` answers in. Where there are only probabilities, the label is null.
Json as_reply(const Json& answer, const Task& task) {
  if (names_its_label(answer)) {
    Json reply = answer;
    if (!reply.contains("confidence")) reply["confidence"] = member_of(answer, "score");
    return reply;
  }
  if (answer.is_object() && answer.contains("probabilities")) {
    Json reply = answer;
    reply["label"] = nullptr;
    return reply;
  }
  const Probabilities scores = scores_in_answer(answer);
  const bool holds_one = answer.is_array() && answer.size() == 1 && !task.takes_sets();
  if (holds_one && scores.size() < 2) return as_reply(answer.front(), task);
  if (scores.empty()) return answer.is_object() ? answer : Json{{"label", answer}};
  Json reply{{"label", nullptr}};
  for (const auto& [label, score] : scores) reply["probabilities"][label] = score;
  return reply;
}

// A model that states its label and its probabilities need not state the confidence.
std::optional<double> implied_confidence(const Verdict& verdict, const Task& task) {
  const Probabilities& chances = verdict.probabilities;
  if (!task.takes_sets()) {
    const auto own = std::ranges::find(chances, *verdict.label, &Probabilities::value_type::first);
    return own == chances.end() ? std::nullopt : std::optional(own->second);
  }
  const std::vector<std::string> given = members_of(*verdict.label);
  std::vector<double> thresholds;
  for (const auto& entry : chances)
    thresholds.push_back(std::ranges::binary_search(given, entry.first) ? 0 : 2);
  return set_verdict(chances, thresholds).confidence;
}

bool is_list_of_scores(const Json& label) {
  const auto is_fraction = [](const Json& item) { return item.is_number_float(); };
  return label.is_array() && std::ranges::all_of(label, &Json::is_number) &&
         (std::ranges::any_of(label, is_fraction) ||
          std::set(label.begin(), label.end()).size() < label.size());
}

}  // namespace

Probabilities scores_in_answer(const Json& answer) {
  if (!answer.is_structured()) return {};
  Probabilities scores;
  if (answer.is_object() && std::ranges::all_of(answer, &Json::is_number)) {
    for (const auto& [label, score] : answer.items()) scores.emplace_back(label, score);
    return scores;
  }
  const std::string text = dump_json(answer);
  return pipeline_scores(
      {.type = answer.is_array() ? Field::Type::list : Field::Type::object, .value = text});
}

Verdict read_answer(const Json& answer, const Task& task) {
  Json reply = as_reply(answer, task);
  if (is_list_of_scores(member_of(reply, "label")))
    return failed_verdict("malformed", "the numbers name no labels: return {LABEL: probability}");
  Verdict verdict = read_verdict(reply, task);
  if (verdict.probabilities.empty()) return verdict;
  if (!verdict.label && !names_its_label(answer)) {
    reply["label"] = task.takes_sets() ? label_json(likely_set(verdict.probabilities))
                                       : Json(*likeliest_verdict(verdict.probabilities).label);
    verdict = read_verdict(reply, task);
  }
  if (verdict.label && !verdict.confidence) verdict.confidence = implied_confidence(verdict, task);
  return verdict;
}

}  // namespace assay::python
