#include "corpus/formats/rival_column.h"

#include <fmt/core.h>

#include <set>

#include "support/text/text.h"

namespace assay {

LabelMap ids_of_classes(const Field& field) {
  LabelMap ids;
  if (field.class_names == nullptr) return ids;
  for (const std::string& name : *field.class_names)
    ids.emplace_back(std::to_string(ids.size()), name);
  return ids;
}

void RivalColumn::add(std::string_view label, std::string_view value, const Place& place) {
  // Past this it is no column of labels, and more rows would only cost memory.
  constexpr std::size_t most_pairs = 50'000;
  label = trim(label);
  value = utf8_prefix(trim(value), 200);
  if (means_nothing(label) || means_nothing(value) || pairs_.size() == most_pairs) return;
  Seen& seen = pairs_[{std::string(label), std::string(value)}];
  if (seen.rows++ == 0) seen.first = place;
}

double RivalColumn::share_of_labels() const {
  std::set<std::string> labels;
  for (const auto& entry : pairs_) labels.insert(label_key(entry.first.first));
  double rows = 0;
  double with_a_label = 0;
  for (const auto& [pair, seen] : pairs_) {
    rows += seen.rows;
    if (labels.contains(label_key(without_marks(pair.second)))) with_a_label += seen.rows;
  }
  return rows == 0 ? 0 : with_a_label / rows;
}

bool RivalColumn::echoes_labels() const {
  constexpr double least_kappa = 0.2;
  std::map<std::string, std::pair<double, double>> totals;  // As a label and as a value.
  double rows = 0;
  double agreeing = 0;
  for (const auto& [pair, seen] : pairs_) {
    const std::string label = label_key(pair.first);
    const std::string value = label_key(pair.second);
    totals[label].first += seen.rows;
    totals[value].second += seen.rows;
    rows += seen.rows;
    if (label == value) agreeing += seen.rows;
  }
  double by_chance = 0;
  for (const auto& entry : totals) by_chance += entry.second.first * entry.second.second / rows;
  return share_of_labels() >= 0.5 && agreeing - by_chance > least_kappa * (rows - by_chance);
}

std::optional<LabelMap> RivalColumn::renaming() const {
  std::map<std::string, std::string> value_of;
  std::map<std::string, std::string> label_of;
  LabelMap names;
  for (const auto& entry : pairs_) {
    const std::string label = label_key(entry.first.first);
    const std::string value = label_key(entry.first.second);
    const auto [known, is_new] = label_of.try_emplace(value, label);
    if (known->second != label || value_of.try_emplace(label, value).first->second != value)
      return std::nullopt;
    if (is_new && label != value) names.emplace_back(entry.first.second, entry.first.first);
  }
  // The same words in other places are other labels.
  for (const auto& entry : names) {
    if (value_of.contains(label_key(entry.first))) return std::nullopt;
  }
  return names;
}

LabelMap RivalColumn::reconcile(std::string_view chosen, std::string_view own,
                                std::string_view what, std::string_view flag) const {
  if (std::optional<LabelMap> names = renaming()) return std::move(*names);
  const decltype(pairs_)::value_type* first = nullptr;
  for (const auto& entry : pairs_) {
    if (label_key(entry.first.first) != label_key(without_marks(entry.first.second)) &&
        (first == nullptr || entry.second.first.line < first->second.first.line))
      first = &entry;
  }
  if (first == nullptr) return {};
  throw Error(first->second.first,
              fmt::format(R"(cannot tell which column holds the {}: "{}" has {}, and "{}" has {})",
                          what, chosen, first->first.first, own, first->first.second),
              {fmt::format("choose one with {}", flag)});
}

}  // namespace assay
