#include <memory>

#include "cli/arguments/one_classifier.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/flaky/commands.h"
#include "cli/flaky/test_history_parameters.h"
#include "flaky/clusters/cluster_causes.h"
#include "flaky/quarantine/state.h"
#include "flaky/report/tests_page.h"
#include "flaky/report/tests_report.h"
#include "flaky/tests/analyze_tests.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay::cli {

using namespace flaky;

namespace {

constexpr std::size_t terminal_rows = 10;
constexpr std::size_t markdown_rows = 50;

struct TestsAnalyzeFlags {
  TestHistoryFlags tests;
  ClusterSettings clusters;
  ClassifierFlags classifiers;
  CauseOptions causes;
  Path baseline;
  bool allow_missing_baseline = false;
  Path save_baseline;
  Path state = usual_quarantine_file;
  Path markdown;
  Path html;
  std::optional<std::size_t> top;
};

std::optional<TestBaseline> baseline_of(const TestsAnalyzeFlags& flags, Invocation& invocation) {
  if (flags.baseline.empty()) return std::nullopt;
  std::error_code fault;
  if (std::filesystem::exists(flags.baseline, fault) || fault) {
    TestBaseline baseline = read_test_baseline(flags.baseline, invocation.context.limits);
    // The branch that saves the baseline must itself fail once for what began there.
    if (!flags.save_baseline.empty()) baseline.failing.clear();
    return baseline;
  }
  if (!flags.allow_missing_baseline) {
    throw Error(Place{flags.baseline.string()}, "there is no such baseline",
                {"make one with --save-baseline FILE",
                 "or go on without one, with --allow-missing-baseline"});
  }
  invocation.console.notice(flags.baseline.string() +
                            ": there is no such baseline, so every regression is new");
  return std::nullopt;
}

// `--markdown *.xml` would otherwise write over the first report.
void refuse_to_replace_reports(const TestsAnalyzeFlags& flags) {
  for (const Path& output : {flags.markdown, flags.save_baseline}) {
    const std::string name = ascii_lower(output.filename().string());
    if (!name.ends_with(".xml") && !name.ends_with(".xml.gz") && !name.ends_with(".meta.json")) {
      continue;
    }
    throw Error(Place{output.string()}, "this is a name for a report, which is never written over",
                {"name another file, such as tests.md or baseline.json"});
  }
}

// Not even a wrong SPEC may change the exit status.
void add_causes(TestAnalysis& analysis, const TestsAnalyzeFlags& flags, Invocation& invocation) {
  if (flags.classifiers.specs.empty()) return;
  CauseOptions options = flags.causes;
  try {
    if (flags.classifiers.specs != std::vector<std::string>{"auto"}) {
      options.spec = named_classifier(flags.classifiers, invocation.config);
    }
  } catch (const Error& error) {
    invocation.console.notice(std::string("no causes: ") + error.what());
    return;
  }
  analysis.causes = explain_clusters(analysis.clusters, analysis.history, options,
                                     invocation.registry, flags.classifiers.context(invocation));
}

ExitStatus run_tests_analyze(const TestsAnalyzeFlags& flags, Invocation& invocation) {
  refuse_to_replace_reports(flags);
  const std::optional<TestBaseline> baseline = baseline_of(flags, invocation);
  TestAnalysis analysis =
      analyze_tests(flags.tests.read(invocation), flags.tests.verdicts, flags.clusters, baseline);
  add_causes(analysis, flags, invocation);
  analysis.quarantined = quarantine_progress(read_quarantine(flags.state), analysis.history,
                                             flags.tests.options(invocation));
  if (!flags.markdown.empty()) {
    write_output(flags.markdown, tests_markdown({&analysis, flags.top.value_or(markdown_rows)}));
  }
  if (!flags.html.empty()) write_output(flags.html, tests_page(analysis));
  if (!flags.save_baseline.empty()) {
    forget_input(flags.baseline);
    write_output(flags.save_baseline, saved_test_baseline(analysis));
  }
  invocation.console.show(TestsReport{&analysis, flags.top.value_or(terminal_rows)});
  return new_regressions(analysis) > 0 ? ExitStatus::found : ExitStatus::ok;
}

}  // namespace

Command tests_analyze_command() {
  const auto flags = std::make_shared<TestsAnalyzeFlags>();
  return {
      .name = "tests analyze",
      .summary = "Tell regressions from flaky tests in JUnit history",
      .example = "assay tests analyze test-history --baseline baseline.json --html",
      .parameters = joined({
          flags->tests.parameters(),
          cluster_parameters(flags->clusters),
          {option("--baseline", path_value(flags->baseline, "FILE"),
                  "A saved baseline or an earlier --json; only new regressions then fail"),
           option("--allow-missing-baseline", switch_value(flags->allow_missing_baseline),
                  "If that file is absent, go on as without one"),
           option("--save-baseline", path_value(flags->save_baseline, "FILE"),
                  "Save what fails as known; for the default branch"),
           setting("--state", path_value(flags->state, "FILE"),
                   "The quarantine's state (default assay-quarantine.json)"),
           option("--markdown", path_value(flags->markdown, "FILE"),
                  "Write a job summary or comment"),
           option("--html", page_value(flags->html, "tests.html"),
                  "Write the dashboard (default tests.html)"),
           option("--top", count_value(flags->top, 1),
                  "Entries in each list (default 10, and 50 in Markdown)")},
          flags->classifiers.parameters(),
          {option("--causes", count_value(flags->causes.most_clusters, 1),
                  "How many clusters -c SPEC or -c auto gives a cause (default 20)"),
           option("--task", path_or_name_value(flags->causes.task, "FILE|NAME"),
                  "The labels of those causes (default ci-failures)")},
      }),
      .run = [flags](Invocation& invocation) { return run_tests_analyze(*flags, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
