#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay {

using LabelId = std::uint32_t;

constexpr const char* abstain_column = "(abstain)";
constexpr const char* error_column = "(error)";

// One row of predictions, as numbers. NaN stands for an absent number, to keep a million small.
struct Outcome {
  LabelId gold = 0;
  LabelId predicted = 0;
  LabelId raw = 0;         // Before the floor.
  std::uint32_t item = 0;  // The case. Its repeats share the number.
  std::uint32_t unit = 0;  // The group, else the case: what counts as one observation.
  std::uint32_t repeat = 0;
  double confidence = NAN;
  double gold_probability = NAN;

  bool right() const { return predicted == gold; }
  bool raw_right() const { return raw == gold; }
  bool has_confidence() const { return !std::isnan(confidence); }
};

struct SliceColumn {
  static constexpr std::uint32_t absent = UINT32_MAX;

  std::string name;
  std::vector<std::string> values;
  std::vector<std::uint32_t> value_of_row;  // An index into `values`, or `absent`.
};

// All that figures are computed from. No figure depends on the order of the rows, nor on how the
// cases and units are numbered.
struct Outcomes {
  // The classes, sorted, then `(abstain)` and `(error)` if they occur.
  std::vector<std::string> labels;
  std::size_t class_count = 0;
  std::size_t case_count = 0;
  std::size_t unit_count = 0;
  std::vector<Outcome> rows;
  std::vector<SliceColumn> slices;
  std::vector<std::uint32_t> must_pass;  // The cases that are marked so.
  double floor = 0;                      // Of confidence, where it is known.
  std::optional<LabelId> abstention;     // The label of what is out of scope, if it occurs.

  // Whether some unit has several rows.
  bool clustered() const { return unit_count < rows.size(); }
};

}  // namespace assay
