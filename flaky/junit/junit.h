#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/io/files.h"
#include "support/limits.h"
#include "support/text/name_table.h"

namespace assay::flaky {

struct ReportedName {
  std::string name;
  std::string suite;
  std::string class_name;
  std::string file;
};

// As the report has it: see `clean_report_text`.
struct ReportedFailure {
  std::string type;
  std::string message;
  std::string trace;
};

enum class ReportedOutcome : std::uint8_t {
  passed,
  failed,
  skipped,
  passed_on_retry,
  failed_then_passed,  // Under one name: a retry or two tests, and the report does not say which.
};

struct ReportedTest {
  static constexpr std::uint32_t none = UINT32_MAX;

  std::size_t name_at = 0;       // In the report's `names`.
  std::uint32_t failure = none;  // The first, of the report's. Some runners hide a retried one.
  ReportedOutcome outcome = ReportedOutcome::passed;
  bool repeated = false;  // Whether several `testcase` elements have its id.
};

// One JUnit XML file, with the `testcase` elements of one id taken together.
struct JunitReport {
  NameTable ids;
  std::vector<ReportedTest> tests;  // In the order of `ids`.
  std::string names;                // Packed, since most are never asked for: see `name_of`.
  std::vector<ReportedFailure> failures;
  std::size_t passed = 0;  // These three count elements.
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::string seed;  // Where the runner writes it, as with the next two.
  std::string host;
  std::string system;  // The operating system and the processor.
  bool dated = false;  // Whether it has a timestamp, so that no two runs write the same bytes.

  ReportedName name_of(const ReportedTest& test) const;
};

// XML of another kind.
class NotJunit : public Error {
 public:
  using Error::Error;
};

// Refuses broken XML by its line. The file may be gzipped, and in any usual encoding.
JunitReport read_junit(const Path& path, const Limits& limits);

// The first `timestamp` of a suite that can be a run's time. Only the file's start is read.
std::optional<double> junit_timestamp(const Path& path, const Limits& limits);

// A report that `read_junit` takes, in UTF-8 with its secrets masked. Nothing if it holds none.
std::optional<std::string> redacted_junit(const Path& path, const Limits& limits);

}  // namespace assay::flaky
