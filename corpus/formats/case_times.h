#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/case.h"
#include "corpus/formats/records.h"

namespace assay {

// Reads the `time` of cases. A date such as 01/02/2024 waits until the others have shown whether
// the day or the month comes first.
class CaseTimes {
 public:
  // The time of the case at `index`, or nothing if it must wait.
  std::optional<double> read(const Field& field, std::size_t index, const Place& place);

  void settle(std::span<Case> cases) const;

 private:
  struct Waiting {
    std::size_t index;
    std::optional<double> day_first;
    std::optional<double> month_first;
  };

  std::vector<Waiting> waiting_;
  Place first_doubt_;
  std::string doubtful_date_;
};

}  // namespace assay
