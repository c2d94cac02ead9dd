#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "flaky/report/tests_report.h"
#include "flaky/tests/verdict_names.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

Cell outcome_of(TestStatus status) {
  const std::array<Cell, 4> cells{Cell("passed", Tone::good), Cell("failed", Tone::bad),
                                  Cell("skipped", Tone::faint),
                                  Cell("passed on retry", Tone::strong)};
  return cells.at(static_cast<std::size_t>(status));
}

void drop_empty_columns(Table& table) {
  for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
    const auto is_empty = [&](const std::vector<Cell>& row) { return row[column].text.empty(); };
    if (!std::ranges::all_of(table.rows, is_empty)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
  }
}

Table runs_table(const TestStory& story) {
  Table table{{{"time (UTC)"},
               name_column("commit"),
               name_column("platform"),
               name_column("runner"),
               name_column("seed"),
               prose_column("result"),
               prose_column("change"),
               name_column("cluster")},
              {}};
  for (const StoryStep& step : story.steps) {
    const TestRun& run = *step.run;
    const std::string time = iso_time(run.time);
    const std::string commit = run.commit.empty() ? "unknown" : abbreviated_commit(run.commit);
    table.rows.push_back({time.substr(0, 10) + " " + time.substr(11, 5),
                          commit + (run.dirty ? " dirty" : ""), run.platform, run.runner, run.seed,
                          outcome_of(step.status), step.note,
                          step.cluster != nullptr ? step.cluster->id : ""});
  }
  drop_empty_columns(table);
  return table;
}

Table commits_table(const TestFinding& finding) {
  Table table{{name_column("commit"), {"passed"}, {"failed"}, {"passed on retry"}}, {}};
  for (const CommitTally& tally : finding.commits) {
    table.rows.push_back({abbreviated_commit(tally.commit), with_commas(tally.passed),
                          with_commas(tally.failed), with_commas(tally.flaky_in_run)});
  }
  return table;
}

// The newest of each cluster.
void show_failures(const TestStory& story, Page& page) {
  std::vector<const FailureCluster*> shown;
  for (std::size_t left = story.steps.size(); left > 0; --left) {
    const StoryStep& step = story.steps[left - 1];
    if (step.cluster == nullptr || std::ranges::count(shown, step.cluster) > 0) continue;
    if (shown.empty()) page.heading("Failures");
    shown.push_back(step.cluster);
    const std::size_t others = step.cluster->tests.size() - 1;
    page.paragraph(
        fmt::format("{}  {}{}", step.cluster->id,
                    step.error.empty() ? step.cluster->title : step.error,
                    others > 0 ? " (also in " + counted(others, "other test") + ")" : ""),
        Tone::plain, 2);
  }
}

}  // namespace

void render(const TestStory& story, Page& page) {
  const TestFinding& finding = *story.finding;
  page.verbatim(story.analysis->history.tests[finding.test].id);
  page.paragraph(fmt::format("{}, with {} confidence: {}.", name_of(finding.verdict),
                             name_of(finding.confidence), finding.reason),
                 finding.verdict == TestVerdict::regression ? Tone::bad : Tone::strong);
  if (finding.flips > 0) page.paragraph(fmt::format("Its score is {:.2f}.", finding.flake_rate));
  if (!finding.failing_seeds.empty()) {
    page.paragraph("Failing seeds: " + join_some(finding.failing_seeds) + ".");
  }
  if (const std::size_t absent = story.analysis->history.runs.size() - story.steps.size()) {
    page.paragraph(fmt::format("It is absent from {}.", counted(absent, "other run")), Tone::faint);
  }
  page.titled_table("Run by run", runs_table(story));
  page.titled_table("By commit", commits_table(finding));
  if (finding.commits_left_out > 0) {
    page.paragraph(counted(finding.commits_left_out, "more commit") + " not shown.", Tone::faint,
                   2);
  }
  show_failures(story, page);
}

}  // namespace assay::flaky
