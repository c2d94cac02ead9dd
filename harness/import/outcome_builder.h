#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/formats/label_reading.h"
#include "harness/import/outcome_piece.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/prediction.h"
#include "harness/store/prediction_columns.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/text/name_table.h"

namespace assay {

// Turns predictions into outcomes, a piece at a time, keeping none of their text.
class OutcomeBuilder {
 public:
  OutcomeBuilder(std::string file, const PredictionFileOptions& options);

  // Makes room, which saves time alone.
  void expect(std::size_t rows);

  void append(const OutcomePiece& piece);

  // The gold labels so far, as they were spelled.
  std::vector<std::string> gold_labels() const;

  // With `counts`, each row stands for that many.
  LabelTally tally_labels(std::span<const std::size_t> counts = {}) const;

  // Whether each row is two labels and no more, and no label has two spellings.
  bool has_only_labels() const;

  std::size_t size() const { return rows_.size(); }

  // Judges every row that has a confidence anew, from its label before any floor.
  void apply_floor(double floor, const std::string& abstention);

  // These end the builder's use. `ids` is indexed by Outcome::item, and empty if rows have no ids.
  Outcomes take_outcomes(const std::string& abstention, const LabelScheme& scheme);
  NameTable take_ids() { return std::move(ids_); }

 private:
  struct CaseSeen {
    LabelId gold;
    std::uint32_t unit;
    std::uint32_t rows : 31;
    bool grouped : 1;
  };
  struct SliceSeen {
    NameTable values;
    std::vector<std::uint32_t> value_of_row;
    bool too_varied = false;
  };

  LabelId label_id(std::string_view spelling, std::size_t line);
  void place_in_case(const OutcomePiece::Row& given, std::string_view id, std::string_view group,
                     Outcome& row);
  void add_slices(const OutcomePiece& piece);
  void refuse_doubled_repeats() const;
  void name_labels(Outcomes& outcomes, const LabelScheme& scheme);
  void settle_weights(Outcomes& outcomes) const;
  void settle_slices(Outcomes& outcomes);

  std::string file_;
  Limits limits_;
  std::size_t most_rows_;
  Notify notify_;
  std::size_t expected_rows_ = 0;
  std::vector<Outcome> rows_;
  NameTable ids_;
  std::vector<std::uint32_t> must_pass_;
  std::vector<CaseSeen> cases_;
  NameTable groups_;
  std::vector<std::uint32_t> unit_of_group_;
  std::uint32_t unit_count_ = 0;
  NameTable spellings_;
  NameTable label_keys_;
  NameTable class_keys_;
  std::vector<LabelId> key_of_spelling_;
  std::vector<std::size_t> first_line_of_spelling_;
  GoldProbabilities gold_probabilities_;
  GatheredChances chances_;
  bool reads_weights_;
  std::optional<bool> has_weights_;
  NameTable slice_names_;
  std::vector<SliceSeen> slices_;
};

}  // namespace assay
