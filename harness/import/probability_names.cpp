#include "harness/import/probability_names.h"

#include <algorithm>
#include <array>

#include "support/text/text.h"

namespace assay {
namespace {

// How a column's name wraps its label. Family 0 has its prefixes in `prediction_column`.
constexpr auto probability_affixes = std::to_array<std::array<std::string_view, 2>>(
    {{"prob_", ""},          {"p_", ""},          {"y_proba_", ""},
     {"y_prob_", ""},        {"y_score_", ""},    {"y_pred_proba_", ""},
     {"y_pred_prob_", ""},   {"pred_proba_", ""}, {"pred_prob_", ""},
     {"predict_proba_", ""}, {"probs_", ""},      {"probabilities_", ""},
     {"score_", ""},         {"logit_", ""},      {"logits_", ""},
     {"logprob_", ""},       {"", "_logit"},      {"proba.", ""},
     {"prob.", ""},          {".pred_", ""},      {"p(", ")"},
     {"", "_proba"},         {"", "_prob"},       {"", "_probability"},
     {"", "_score"},         {"class_", ""},      {"proba", ""},
     {"prob", ""},           {"p", ""},           {"", ""}});
static_assert(probability_affixes.size() == bare_family + 1);

}  // namespace

bool names_a_lone_probability(const std::string& key) {
  constexpr std::string_view names =
      " y_proba y_prob y_probability y_score y_scores y_probs proba prob probability score p "
      "y_pred_proba y_pred_prob pred_proba pred_prob predict_proba predicted_proba "
      "predicted_probability logit logits y_logit decision decision_function margin ";
  const bool is_of_the_answer =
      key.starts_with("pred") &&
      (key.ends_with("_score") || key.ends_with("_confidence") || key.find("_prob") != key.npos);
  return is_of_the_answer || names.find(" " + key + " ") != names.npos;
}

std::optional<std::string> subject_in(std::string_view name, const Column& column,
                                      std::size_t family) {
  if (column.role == Use::one_probability) {
    return family == 0 ? std::optional(column.subject) : std::nullopt;
  }
  if (family == bare_family) return std::string(trim(name));
  const auto [prefix, suffix] = probability_affixes[family];
  std::string key = ascii_lower(name);
  std::ranges::replace(key, ' ', '_');
  if (column.role != Use::one_slice || key.size() <= prefix.size() + suffix.size() ||
      !key.starts_with(prefix) || !key.ends_with(suffix)) {
    return std::nullopt;
  }
  const std::string_view rest =
      name.substr(prefix.size(), key.size() - prefix.size() - suffix.size());
  // "p1" is of class 1, but "price" is not of "rice".
  const bool joined = suffix.empty() && prefix.find_first_of("_.") == prefix.npos;
  return joined && !parse_number(rest) ? std::nullopt : std::optional(std::string(rest));
}

}  // namespace assay
