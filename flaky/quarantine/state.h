#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flaky/quarantine/listing.h"
#include "flaky/tests/read_history.h"
#include "flaky/tests/test_analysis.h"

namespace assay::flaky {

constexpr const char* usual_quarantine_file = "assay-quarantine.json";

struct QuarantineIssue {
  std::string repository;
  std::int64_t number = 0;
  std::string url;
  bool open = true;
};

// A test that is in quarantine, or once was.
struct QuarantineEntry {
  std::string test;  // Its id in the history.
  std::string key;   // In the comment beside its tag, and in its issue.
  TestRunner runner = TestRunner::pytest;
  ReportedAs reported;
  std::string file;  // From the root.
  std::string reason;
  std::size_t needed = 10;  // Clean passes in a row.
  double since = 0;         // Of the quarantine, or of the release. Only later runs count.
  bool released = false;
  std::optional<QuarantineIssue> issue;
};

using QuarantineState = std::vector<QuarantineEntry>;

// Empty if there is no such file.
QuarantineState read_quarantine(const Path& file);
std::string quarantine_text(const QuarantineState& state);

// Whether it has the form OWNER/NAME.
bool is_repository_name(const std::string& name);

// One for each entry that is not released, in their order. `history` was read with `options`; where
// a quarantine is older than its window, the runs before that are read too.
std::vector<QuarantineProgress> quarantine_progress(const QuarantineState& state,
                                                    const TestHistory& history,
                                                    TestHistoryOptions options);

}  // namespace assay::flaky
