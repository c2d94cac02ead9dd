#pragma once

#include <cstddef>
#include <optional>

#include "flaky/tests/test_analysis.h"
#include "flaky/tests/test_baseline.h"

namespace assay::flaky {

// With no baseline, every regression is new and no cluster is marked.
TestAnalysis analyze_tests(TestHistory history, const VerdictSettings& verdicts,
                           const ClusterSettings& clusters,
                           const std::optional<TestBaseline>& baseline = std::nullopt);

std::size_t tests_judged(const TestAnalysis& analysis, TestVerdict verdict);

// The gate fails when there is one.
std::size_t new_regressions(const TestAnalysis& analysis);

}  // namespace assay::flaky
