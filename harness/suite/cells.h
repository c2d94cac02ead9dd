#pragma once

#include <span>

#include "harness/suite/suite.h"

namespace assay {

// Refuses a figure that no paired test can rank by.
const Figure& figure_for_table(const std::string& name);

// The figures of the column's cells, and the paired tests between them.
void fill_column(std::span<const RunSummary> runs, const Figure& figure, SuiteColumn& column);

}  // namespace assay
