#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"
#include "corpus/labels.h"

namespace assay {

// The gold label or the answer in a field, as spelled, or blank. It is a set if the field is a
// list, an object of 0 and 1, or is joined by the options' separator.
std::string label_in(const Field& field, const Place& place, const LabelOptions& options = {});

// The items of a list as JSON, Python or NumPy prints it, or as people type it. Nothing for any
// other text.
std::optional<std::vector<std::string>> listed_in(std::string_view text);

// 1 and 0, in the ways in which a column of them is written.
std::optional<bool> indicator_in(std::string_view text);

// [0,1] may be two labels, or the second of two. `label_in` leaves that to whoever sees all rows.
bool is_pair_of_indicators(std::string_view spelling);

// Those that are not blank.
std::vector<std::string> parts_of(std::string_view cell, std::string_view separator);

}  // namespace assay
