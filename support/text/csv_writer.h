#pragma once

#include <span>
#include <string>
#include <string_view>

namespace assay {

bool would_run_as_formula(std::string_view cell);

// One CSV row with its line break. A cell that a spreadsheet would run as a formula gets a leading
// apostrophe; a number keeps its sign.
std::string csv_row(std::span<const std::string> cells, char delimiter = ',');

}  // namespace assay
