#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/import/gathered_chances.h"
#include "harness/import/gold_probabilities.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/prediction.h"
#include "support/text/name_table.h"

namespace assay {

// Consecutive predictions, numbered with no knowledge of the others, as any core can.
struct OutcomePiece {
  static constexpr std::uint32_t absent = UINT32_MAX;

  struct Row {
    LabelId gold;  // Each in `spellings`.
    LabelId predicted;
    LabelId raw;
    std::uint32_t group;  // In `groups`, or absent.
    std::uint32_t repeat;
    std::uint32_t id_hash;
    std::size_t id_end;  // In `ids`.
    std::size_t line;
    double confidence;
    double gold_probability;
    double weight;  // NaN if it has none.
  };

  struct Slice {
    NameTable values;
    std::vector<std::uint32_t> value_of_row;
  };

  void add(const Prediction& prediction, std::size_t line);
  void clear();

  std::vector<Row> rows;
  std::string ids;
  NameTable spellings;
  NameTable groups;
  std::vector<std::size_t> must_pass;  // In `rows`.
  GoldProbabilities gold_probabilities;
  GatheredChances chances;
  NameTable slice_names;
  std::vector<Slice> slices;
};

}  // namespace assay
