#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/metrics/label_calibration.h"
#include "harness/metrics/label_space.h"

namespace assay {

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
  double weight = 1;  // The mean of a run's is 1.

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
  // The classes (or the sets of them), sorted, then `(abstain)` and `(error)` if they occur.
  std::vector<std::string> labels;
  std::size_t class_count = 0;
  std::size_t case_count = 0;
  std::size_t unit_count = 0;
  std::vector<Outcome> rows;
  std::vector<SliceColumn> slices;
  std::vector<std::uint32_t> must_pass;  // The cases that are marked so.
  double floor = 0;                      // Of confidence, where it is known.
  std::optional<LabelId> abstention;     // The label of what is out of scope, if it occurs.

  std::shared_ptr<const LabelSpace> space;  // May be null.
  bool is_weighted = false;
  std::vector<LabelChances> chances;  // Where labels are sets: by class, if it has probabilities.

  Classes classes() const { return {labels, class_count, space.get()}; }
  LabelScheme scheme() const { return space ? space->scheme : LabelScheme(); }

  // Whether counts are all that a share's interval needs.
  bool has_plain_rows() const { return !clustered() && !is_weighted; }

  // Whether some unit has several rows.
  bool clustered() const { return unit_count < rows.size(); }
};

}  // namespace assay
