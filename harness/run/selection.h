#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/where.h"
#include "harness/import/prediction_reader.h"

namespace assay {

// Which of the cases that can be scored are asked.
struct Selection {
  std::vector<std::string> where;  // As for `keep_where`.
  Path wrong_in;                   // A run: only the cases that it got wrong.
  std::optional<std::size_t> limit;
};

// Those that the sample is then drawn from. Never empty.
Cases filter_cases(const Cases& cases, const Selection& selection, const Limits& limits);

// The filters, as they would be typed.
std::vector<std::string> describe_filters(const Selection& selection);

}  // namespace assay
