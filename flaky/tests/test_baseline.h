#pragma once

#include <map>
#include <set>
#include <string>

#include "flaky/tests/test_analysis.h"
#include "support/io/files.h"
#include "support/limits.h"

namespace assay::flaky {

// What was already wrong, by id.
struct TestBaseline {
  std::set<std::string> regressions;
  std::set<std::string> clusters;

  using ListsByTest = std::map<std::string, std::set<std::string>>;
  ListsByTest platforms;  // Of the regressions that are not everywhere.
  ListsByTest failing;    // The open errors of tests that are no regressions yet.
};

// From a saved baseline, or from what `tests analyze --json` printed.
TestBaseline read_test_baseline(const Path& file, const Limits& limits);

// A file's content. A known regression stays in it until its test passes or vanishes.
std::string saved_test_baseline(const TestAnalysis& analysis);

}  // namespace assay::flaky
