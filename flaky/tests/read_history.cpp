#include "flaky/tests/read_history.h"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <span>
#include <tuple>

#include "flaky/junit/junit.h"
#include "flaky/junit/junit_files.h"
#include "flaky/junit/junit_origin.h"
#include "flaky/junit/junit_text.h"
#include "flaky/junit/platform.h"
#include "flaky/tests/group_runs.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/text/timestamp.h"

namespace assay::flaky {
namespace {

// Each thread holds a whole document.
constexpr std::size_t most_threads = 8;

auto fields_of(const TestName& test) {
  return std::tie(test.id, test.name, test.suite, test.class_name, test.file);
}

struct FailureOrder {
  bool operator()(const TestFailure& a, const TestFailure& b) const {
    return std::tie(a.type, a.message, a.trace) < std::tie(b.type, b.message, b.trace);
  }
};

TestStatus status_of(ReportedOutcome outcome) {
  if (outcome == ReportedOutcome::passed) return TestStatus::passed;
  if (outcome == ReportedOutcome::skipped) return TestStatus::skipped;
  return outcome == ReportedOutcome::passed_on_retry ? TestStatus::flaky_in_run
                                                     : TestStatus::failed;
}

// The tests and failures of all reports, each held once. They are numbered as threads meet them,
// and again in sorted order at the end.
class Numbering {
 public:
  // A test's details come from its newest report, which has the lowest `age`.
  void add(const JunitReport& report, std::size_t age, NumberedReport& numbered) {
    std::vector<TestFailure> cleaned;
    cleaned.reserve(report.failures.size());
    for (const ReportedFailure& failure : report.failures) {
      cleaned.push_back({clean_report_text(failure.type), clean_report_text(failure.message),
                         clean_report_text(failure.trace)});
    }
    numbered.results.reserve(report.tests.size());
    const std::scoped_lock lock(mutex_);
    for (std::uint32_t i = 0; i < report.tests.size(); ++i) {
      const ReportedTest& test = report.tests[i];
      TestResult result{.test = number_of(report, i, age), .status = status_of(test.outcome)};
      if (test.failure != ReportedTest::none) {
        const auto next = static_cast<std::uint32_t>(failures_.size());
        result.failure =
            failures_.try_emplace(std::move(cleaned[test.failure]), next).first->second;
      }
      numbered.results.push_back(result);
      if (test.repeated) {
        numbered.repeats.push_back(
            {result.test, test.outcome == ReportedOutcome::failed_then_passed});
      }
    }
    totals_.passed += report.passed;
    totals_.failed += report.failed;
    totals_.skipped += report.skipped;
    totals_.testcases += report.passed + report.failed + report.skipped;
  }

  TestHistory finish(std::vector<NumberedReport>& reports) && {
    TestHistory history;
    history.totals = totals_;
    std::vector<std::uint32_t> order(tests_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t test) { return fields_of(tests_[test]); });
    std::vector<std::uint32_t> test_place(order.size());
    for (const std::uint32_t test : order) {
      test_place[test] = static_cast<std::uint32_t>(history.tests.size());
      history.tests.push_back(std::move(tests_[test]));
    }
    std::vector<std::uint32_t> failure_place(failures_.size());
    while (!failures_.empty()) {
      auto failure = failures_.extract(failures_.begin());
      failure_place[failure.mapped()] = static_cast<std::uint32_t>(history.failures.size());
      history.failures.push_back(std::move(failure.key()));
    }
    parallel_for(reports.size(), most_threads, [&](std::size_t i) {
      for (TestResult& result : reports[i].results) {
        result.test = test_place[result.test];
        if (result.failure != no_failure) result.failure = failure_place[result.failure];
      }
      for (RepeatedTest& repeat : reports[i].repeats) repeat.test = test_place[repeat.test];
      std::ranges::sort(reports[i].results, {}, &TestResult::test);
      std::ranges::sort(reports[i].repeats, {}, &RepeatedTest::test);
    });
    return history;
  }

 private:
  std::uint32_t number_of(const JunitReport& report, std::uint32_t test, std::size_t age) {
    // Runs mostly keep their order, which spares the search.
    const bool follows = next_ < ids_.size() && ids_[next_] == report.ids[test];
    const std::uint32_t number = follows ? next_ : ids_.add(report.ids[test]);
    next_ = number + 1;
    if (number == tests_.size()) {
      tests_.emplace_back();
      ages_.push_back(std::numeric_limits<std::size_t>::max());
    }
    if (age < ages_[number]) {
      ReportedName parts = report.name_of(report.tests[test]);
      tests_[number] = {std::string(report.ids[test]), std::move(parts.name),
                        std::move(parts.suite), std::move(parts.class_name), std::move(parts.file)};
      ages_[number] = age;
    }
    return number;
  }

  std::mutex mutex_;
  NameTable ids_;
  std::uint32_t next_ = 0;
  std::vector<TestName> tests_;
  std::vector<std::size_t> ages_;
  std::map<TestFailure, std::uint32_t, FailureOrder> failures_;
  TestTotals totals_;
};

// A report that still lies where the runner left it is no second run beside its recorded copy.
void drop_recorded_originals(std::vector<NumberedReport>& reports) {
  std::set<std::string> recorded;
  for (const NumberedReport& report : reports) {
    if (!report.origin.digest.empty()) recorded.insert(report.origin.digest);
  }
  if (recorded.empty()) return;
  std::erase_if(reports, [&](const NumberedReport& report) {
    return report.origin.digest.empty() && report.origin.commit.empty() &&
           std::filesystem::is_regular_file(report.file.path) &&
           recorded.contains(sha256(read_bytes(report.file.path)));
  });
}

std::vector<NumberedReport> newest_first(const TestHistoryOptions& options) {
  const std::vector<JunitFile> files = find_junit_files(options.paths);
  std::vector<ReportOrigin> origins(files.size());
  parallel_for(files.size(), most_threads,
               [&](std::size_t i) { origins[i] = origin_of(files[i], options.limits); });
  unify_commits(origins);
  std::vector<NumberedReport> reports(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    reports[i].file = files[i];
    reports[i].origin = std::move(origins[i]);
  }
  drop_recorded_originals(reports);
  std::ranges::stable_sort(reports, std::greater(),
                           [](const NumberedReport& report) { return report.origin.when(); });
  return reports;
}

}  // namespace

TestHistory read_test_history(const TestHistoryOptions& options) {
  std::vector<NumberedReport> reports = newest_first(options);
  Numbering numbering;
  std::vector<std::string> warnings(reports.size());
  const auto read = [&](std::size_t age) {
    NumberedReport& numbered = reports[age];
    try {
      const JunitReport report = read_junit(numbered.file.path, options.limits);
      numbered.stated_seed = report.seed;
      numbered.host = report.host;
      numbered.platform = platform_of(numbered.origin, report, numbered.file.path);
      numbering.add(report, age, numbered);
      numbered.is_junit = true;
    } catch (const NotJunit& other) {
      if (numbered.file.named) throw;
      warnings[age] = std::string(other.what()) + "; passed over";
    }
  };

  // The window ends at the newest run, which a newer pom.xml is not.
  std::size_t newest = 0;
  for (; newest < reports.size(); ++newest) {
    read(newest);
    if (reports[newest].is_junit) break;
  }
  std::size_t end = newest;
  while (end < reports.size() && reports[newest].origin.when() - reports[end].origin.when() <=
                                     options.days * seconds_a_day) {
    ++end;
  }
  if (end > newest) {
    parallel_for(end - newest - 1, std::min(available_cores(), most_threads),
                 [&](std::size_t i) { read(newest + 1 + i); });
  }
  for (const std::string& warning : warnings) {
    if (!warning.empty()) options.notify(warning);
  }
  if (newest == reports.size()) throw no_junit_reports(options.paths);

  const std::size_t older_runs = count_runs(std::span(reports).subspan(end));
  std::erase_if(reports, [](const NumberedReport& report) { return !report.is_junit; });
  TestHistory history = std::move(numbering).finish(reports);
  history.older_runs = older_runs;
  history.runs = group_runs(std::move(reports));
  for (const TestRun& run : history.runs) {
    history.totals.flaky_in_run +=
        std::ranges::count(run.results, TestStatus::flaky_in_run, &TestResult::status);
  }
  return history;
}

}  // namespace assay::flaky
