#include <cmath>

#include "flaky/junit/junit.h"
#include "flaky/junit/junit_origin.h"
#include "flaky/junit/junit_text.h"
#include "tests/fuzz/targets.h"

namespace assay::fuzz {

using namespace flaky;

// A report, with its sidecar.
void junit(std::string_view input) {
  const Path path = write_files(input, "report.xml").front().path;
  const JunitReport report = read_junit(path, small_limits);
  require(report.tests.size() == report.ids.size());
  require(report.tests.size() <= report.passed + report.failed + report.skipped);
  for (const ReportedTest& test : report.tests) {
    require(is_utf8(report.name_of(test).name));
    require(test.failure == ReportedTest::none || test.failure < report.failures.size());
  }
  for (const ReportedFailure& failure : report.failures) {
    require(is_utf8(clean_report_text(failure.message)) &&
            is_utf8(clean_report_text(failure.trace)));
  }
  const ReportOrigin origin = origin_of({path, path}, small_limits);
  require(std::isfinite(origin.when()));
  sidecar_text(origin);
  run_folder_name(origin);
}

}  // namespace assay::fuzz
