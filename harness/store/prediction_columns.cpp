#include "harness/store/prediction_columns.h"

#include <array>

#include "corpus/formats/records.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct Names {
  Use role;
  std::string_view best_first;
};

constexpr std::array recognised{
    Names{Use::id, "id case_id"},
    Names{Use::repeat, "repeat"},
    Names{Use::label,
          "label gold gold_label true_label y_true expected expected_label expected_category "
          "ground_truth truth true true_class y_test actual actual_label actual_class label_text "
          "label_name label_id target "
          "category intent class labels"},
    Names{Use::predicted,
          "predicted prediction predicted_label predicted_category predicted_class y_pred "
          "pred_label pred predictions preds .pred_class"},
    Names{Use::raw_predicted, "raw_predicted"},
    Names{Use::confidence, "confidence"},
    Names{Use::probabilities, "probabilities"},
    Names{Use::citations, "citations"},
    Names{Use::dropped_citations, "dropped_citations"},
    Names{Use::evidence_hit, "evidence_hit"},
    Names{Use::explanation, "explanation"},
    Names{Use::error, "error"},
    Names{Use::error_kind, "error_kind"},
    Names{Use::group, "group"},
    Names{Use::must_pass, "must_pass"},
    Names{Use::weight, "sample_weight"},
    Names{Use::slices, "slices"},
    Names{Use::text, "text input sentence"},
    Names{Use::shortened, "shortened"},
    Names{Use::raw_reply, "raw_reply"},
    Names{Use::repaired, "repaired"},
    Names{Use::neighbours, "neighbours"},
    Names{Use::usage, "usage"},
    Names{Use::seconds, "seconds"},
    Names{Use::perturbed, "perturbed_answers"},
    Names{Use::time, "time"},
    Names{Use::unused, "evidence note features"},
};

constexpr std::string_view slice_prefix = "slices.";
constexpr std::array<std::string_view, 4> probability_prefixes{"probabilities.", "probability_",
                                                               "proba_", "prob_"};

}  // namespace

Column prediction_column(std::string_view name) {
  name = trim(name);
  const std::string key = column_key(name);
  for (const Names& names : recognised) {
    const std::vector<std::string_view> spellings = split(names.best_first, ' ');
    for (std::size_t at = 0; at < spellings.size(); ++at) {
      if (spellings[at] == key) return {names.role, at + 1};
    }
  }
  for (const std::string_view prefix : probability_prefixes) {
    if (ascii_lower(name).starts_with(prefix)) {
      return {Use::one_probability, 0, std::string(name.substr(prefix.size()))};
    }
  }
  if (key.empty()) return {};
  if (name.starts_with(slice_prefix)) name.remove_prefix(slice_prefix.size());
  return {Use::one_slice, 0, std::string(name)};
}

std::vector<std::string> prediction_column_names() {
  std::vector<std::string> all;
  for (const Names& names : recognised) {
    for (const std::string_view name : split(names.best_first, ' ')) all.emplace_back(name);
  }
  return all;
}

bool is_doubtful_gold(std::string_view name) {
  return prediction_column(name).rank >= prediction_column("target").rank;
}

std::string stored_slice_name(const std::string& name) {
  const Column column = prediction_column(name);
  const bool reads_back = column.role == Use::one_slice && column.subject == name;
  return reads_back ? name : std::string(slice_prefix) + name;
}

}  // namespace assay
