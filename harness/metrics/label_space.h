#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/labels.h"

namespace assay {

using LabelId = std::uint32_t;

constexpr const char* abstain_column = "(abstain)";
constexpr const char* error_column = "(error)";

// What figures must know of a run's labels, beyond which are equal.
struct LabelSpace {
  LabelScheme scheme;
  std::optional<LabelId> abstention;

  // Where labels are sets: the classes that they are made of, and each one's, end to end.
  std::vector<std::string> classes;
  std::vector<LabelId> members;
  std::vector<std::size_t> starts;

  // Where they are ordered, by label. NaN is off the scale.
  std::vector<double> positions;
  std::vector<double> ranks;
  LabelId lowest = 0;
  LabelId highest = 0;

  bool has_sets() const { return scheme.kind == TaskKind::multi; }
  bool is_ordered() const { return scheme.kind == TaskKind::ordinal; }

  std::span<const LabelId> members_of(LabelId label) const {
    return std::span(members).subspan(starts[label], starts[label + 1] - starts[label]);
  }

  // No answer, or one off the scale, is as wrong as can be.
  LabelId on_scale(LabelId gold, LabelId answer) const {
    return std::isnan(positions[answer]) ? farthest_from(gold) : answer;
  }
  LabelId farthest_from(LabelId gold) const {
    return 2 * positions[gold] > positions[lowest] + positions[highest] ? lowest : highest;
  }
  double distance(LabelId gold, LabelId answer) const {
    return std::abs(positions[gold] - positions[on_scale(gold, answer)]);
  }
};

// Null where labels are single and none is out of scope. Labels that `occurs` is false for, as one
// before a floor, do not count among the classes and ranks.
std::shared_ptr<const LabelSpace> make_label_space(std::span<const std::string> labels,
                                                   std::size_t class_count,
                                                   const LabelScheme& scheme,
                                                   std::optional<LabelId> abstention,
                                                   const std::vector<bool>& occurs = {});

// By name, or along the scale.
void sort_classes(std::vector<std::string>& labels, const LabelScheme& scheme);

// What has a precision and a recall: the labels themselves, or the members of sets.
struct Classes {
  std::span<const std::string> labels;
  std::size_t label_classes = 0;  // Labels from here on are `(abstain)` and `(error)`.
  const LabelSpace* space = nullptr;

  bool are_in_sets() const { return space != nullptr && space->has_sets(); }
  std::size_t size() const { return are_in_sets() ? space->classes.size() : label_classes; }
  std::span<const std::string> names() const { return are_in_sets() ? space->classes : labels; }

  bool has(LabelId label, LabelId one) const {
    return are_in_sets() ? std::ranges::binary_search(space->members_of(label), one) : label == one;
  }

  void for_each_in(LabelId label, const auto& visit) const {
    if (are_in_sets()) {
      for (const LabelId one : space->members_of(label)) visit(one);
    } else if (label < label_classes) {
      visit(label);
    }
  }
};

}  // namespace assay
