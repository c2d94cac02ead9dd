#include <memory>

#include "cli/arguments/shared_parameters.h"
#include "cli/flaky/commands.h"
#include "cli/flaky/test_history_parameters.h"
#include "flaky/report/tests_report.h"
#include "flaky/tests/analyze_tests.h"

namespace assay::cli {

using namespace flaky;

namespace {

struct TestsExplainFlags {
  std::string test;
  TestHistoryFlags tests;
  ClusterSettings clusters;
};

ExitStatus run_tests_explain(const TestsExplainFlags& flags, Invocation& invocation) {
  TestHistory history = flags.tests.read(invocation);
  const std::uint32_t test = find_test(history, flags.test);
  const TestAnalysis analysis =
      analyze_tests(std::move(history), flags.tests.verdicts, flags.clusters);
  invocation.console.show(story_of(analysis, test));
  return ExitStatus::ok;
}

}  // namespace

Command tests_explain_command() {
  const auto flags = std::make_shared<TestsExplainFlags>();
  return {
      .name = "tests explain",
      .summary = "Tell one test's story, run by run",
      .example = "assay tests explain test_checkout test-history",
      .parameters = joined({
          {required("test", text_value(flags->test, "TEST"),
                    "A test's id, its name, or a part that no other has")},
          flags->tests.parameters(),
          cluster_parameters(flags->clusters),
      }),
      .run = [flags](Invocation& invocation) { return run_tests_explain(*flags, invocation); },
  };
}

}  // namespace assay::cli
