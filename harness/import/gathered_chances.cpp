#include "harness/import/gathered_chances.h"

#include <optional>

#include "corpus/label_sets.h"

namespace assay {

std::uint32_t GatheredChances::number_of(std::string_view spelling) {
  const std::uint32_t known = spellings_.add(spelling);
  if (known < number_of_spelling_.size()) return number_of_spelling_[known];
  const std::uint32_t number = number_of_spelling_.emplace_back(keys_.add(label_key(spelling)));
  if (number == sums_.size()) sums_.push_back({{.label = label_key(spelling)}});
  return number;
}

void GatheredChances::add(const Prediction& row) {
  if (row.probabilities.empty()) return;
  const double weight = row.weight.value_or(1);
  weight_ += weight;
  ++rows_;
  std::vector<std::uint32_t> present;
  for (const std::string& member : members_of(row.label)) present.push_back(number_of(member));
  for (const std::uint32_t number : present) sums_[number].present_in = rows_;
  for (const auto& [label, chance] : row.probabilities) {
    const std::uint32_t number = number_of(label);
    Sums& sums = sums_[number];
    sums.chances.add(chance, sums.present_in == rows_, weight);
    sums.was_stated = true;
    sums.stated_in = rows_;
  }
  for (const std::uint32_t number : present) {
    if (sums_[number].stated_in != rows_) sums_[number].chances.add(0, true, weight);
  }
}

void GatheredChances::append(const GatheredChances& later) {
  weight_ += later.weight_;
  for (const Sums& more : later.sums_) {
    const std::uint32_t number = number_of(more.chances.label);
    sums_[number].chances.add(more.chances);
    sums_[number].was_stated |= more.was_stated;
  }
}

std::vector<LabelChances> GatheredChances::of_classes(std::span<const std::string> classes) const {
  std::vector<LabelChances> found;
  for (const std::string& name : classes) {
    const std::optional<std::uint32_t> number = keys_.find(label_key(name));
    if (!number || !sums_[*number].was_stated || weight_ == 0) continue;
    LabelChances& chances = found.emplace_back(sums_[*number].chances);
    chances.label = name;
    chances.add(0, false, weight_ - chances.total().weight);
  }
  return found;
}

}  // namespace assay
