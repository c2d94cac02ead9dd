#pragma once

#include <string>

#include "flaky/tests/test_analysis.h"

namespace assay::flaky {

// The dashboard of `tests analyze --html`.
std::string tests_page(const TestAnalysis& analysis);

}  // namespace assay::flaky
