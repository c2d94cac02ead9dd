#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/case.h"
#include "corpus/formats/number_column.h"
#include "corpus/formats/records.h"

namespace assay {

// Reads the `time` of cases as a column. 01/02/24 waits until the others have shown which part
// comes first, and 10.2023 until they have shown whether it is a month or a number.
class CaseTimes {
 public:
  explicit CaseTimes(const TableOptions& options) : options_(options) {}

  // The time of the case at `index`, which `settle` may still change.
  std::optional<double> read(const Field& field, std::size_t index, const Place& place,
                             char delimiter);

  void settle(std::span<Case> cases) const;

 private:
  struct Waiting {
    std::size_t index;
    std::string text;
  };
  struct WaitingCells {
    std::vector<Waiting> cells;
    Place first;
  };

  void settle_dates(std::span<Case> cases) const;
  bool settle_months(std::span<Case> cases) const;

  const TableOptions& options_;
  WaitingCells dates_;
  WaitingCells months_;  // Numbers that may be a month and a year.
  NumberColumn numbers_;
  std::size_t number_count_ = 0;
  bool has_dates_ = false;
  std::optional<Place> year_or_serial_;  // The first number that a spreadsheet may mean as a date.
};

}  // namespace assay
