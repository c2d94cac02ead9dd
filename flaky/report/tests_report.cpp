#include "flaky/report/tests_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "flaky/tests/analyze_tests.h"
#include "flaky/tests/verdict_names.h"
#include "harness/report/markdown.h"
#include "support/text/display.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// GitHub takes 65,536 characters, and whoever posts the report may add a few lines.
constexpr std::size_t most_markdown_bytes = 60'000;
constexpr std::size_t widest_name = 120;

std::string shown_name(const std::string& id) { return fit_middle(printable(id), widest_name); }

std::string extent_of(const TestAnalysis& analysis) {
  const TestHistory& history = analysis.history;
  std::string text = fmt::format("{} in {}", counted(history.tests.size(), "test"),
                                 counted(history.runs.size(), "run"));
  if (!history.runs.empty()) {
    const std::string first = iso_time(history.runs.front().time).substr(0, 10);
    const std::string last = iso_time(history.runs.back().time).substr(0, 10);
    text += first == last ? " on " + last : fmt::format(" from {} to {}", first, last);
  }
  text += fmt::format(": {} stable, {} in need of data.",
                      with_commas(tests_judged(analysis, TestVerdict::stable)),
                      with_commas(tests_judged(analysis, TestVerdict::needs_data)));
  if (history.older_runs > 0) {
    text += fmt::format(" Left out: {} before the window.", counted(history.older_runs, "run"));
  }
  const std::size_t unknown = std::ranges::count(history.runs, "", &TestRun::commit);
  if (unknown > 0) {
    text += fmt::format(
        " Without commits ({} of {}), assay cannot tell a regression from a flake; "
        "\"assay tests record\" notes them.",
        with_commas(unknown), counted(history.runs.size(), "run"));
  }
  return text;
}

class Sections {
 public:
  Sections(const TestsReport& report, Page& page)
      : analysis_(*report.analysis),
        most_rows_(report.most_rows),
        wraps_cells_(report.wraps_cells),
        page_(page) {}

  void tests(const char* title, Tone tone, bool (*belongs)(const TestFinding&)) {
    const std::size_t total = std::ranges::count_if(analysis_.findings, belongs);
    if (!open(title, total)) return;
    Table table{{name_column("test"), prose_column("why"), prose_column("confidence")}, {}};
    for (const TestFinding& finding : analysis_.findings) {
      if (table.rows.size() == most_rows_) break;
      if (!belongs(finding)) continue;
      std::string why = finding.reason;
      if (finding.flips > 0) why += fmt::format("; score {:.2f}", finding.flake_rate);
      if (finding.removed && finding.passes_now) why += "; no longer runs";
      table.rows.push_back({Cell(shown_name(analysis_.history.tests[finding.test].id), tone), why,
                            name_of(finding.confidence)});
    }
    if (wraps_cells_) {
      page_.table(table);
    } else {
      for (const std::vector<Cell>& row : table.rows) {
        page_.paragraph(row[0].text, tone, 2);
        page_.paragraph(fmt::format("{}; {} confidence", row[1].text, row[2].text), Tone::faint, 4);
      }
    }
    close(total);
  }

  void names(const char* title, Tone tone, const std::vector<std::string>& ids) {
    if (!open(title, ids.size())) return;
    for (std::size_t at = 0; at < std::min(ids.size(), most_rows_); ++at) {
      page_.paragraph(shown_name(ids[at]), tone, 2);
    }
    close(ids.size());
  }

  void clusters() {
    if (!open("Bugs", analysis_.clusters.size())) return;
    std::vector<const FailureCluster*> shown;
    shown.reserve(analysis_.clusters.size());
    for (const FailureCluster& cluster : analysis_.clusters) shown.push_back(&cluster);
    std::ranges::stable_partition(shown, &FailureCluster::is_new);
    shown.resize(std::min(shown.size(), most_rows_));
    Table table{{name_column("cluster"), {"failures"}, {"tests"}, prose_column("error")}, {}};
    for (const FailureCluster* cluster : shown) {
      table.rows.push_back({cluster->is_new ? Cell(cluster->id + " (new)", Tone::bad) : cluster->id,
                            with_commas(cluster->occurrences), with_commas(cluster->tests.size()),
                            cluster->title});
      if (!cluster->cause.empty()) table.rows.push_back({"", "", "", "cause: " + cluster->cause});
    }
    page_.table(table);
    close(analysis_.clusters.size());
    if (!analysis_.causes.empty()) page_.paragraph(analysis_.causes, Tone::faint, 2);
  }

  void quarantined() {
    if (!open("Quarantined", analysis_.quarantined.size())) return;
    Table table{{name_column("test"), {"clean passes"}}, {}};
    for (const QuarantineProgress& progress : analysis_.quarantined) {
      if (table.rows.size() == most_rows_) break;
      table.rows.push_back(
          {progress.test, fmt::format("{} of {}", progress.clean_passes, progress.needed)});
    }
    page_.table(table);
    close(analysis_.quarantined.size());
  }

 private:
  bool open(const char* title, std::size_t total) {
    if (total > 0) page_.heading(fmt::format("{} ({})", title, with_commas(total)));
    return total > 0;
  }

  void close(std::size_t total) {
    if (total <= most_rows_) return;
    page_.paragraph(fmt::format("{} more not shown; --json and --html have them all.",
                                with_commas(total - most_rows_)),
                    Tone::faint, 2);
  }

  const TestAnalysis& analysis_;
  std::size_t most_rows_;
  bool wraps_cells_;
  Page& page_;
};

}  // namespace

void render(const TestsReport& report, Page& page) {
  const TestAnalysis& analysis = *report.analysis;
  page.paragraph(analysis.headline, new_regressions(analysis) > 0 ? Tone::bad : Tone::strong);
  page.paragraph(extent_of(analysis), Tone::faint);
  Sections sections(report, page);
  sections.tests("New regressions", Tone::bad, [](const TestFinding& test) { return test.is_new; });
  sections.tests("Known regressions", Tone::strong, [](const TestFinding& test) {
    return test.verdict == TestVerdict::regression && !test.is_new;
  });
  sections.names("Resolved regressions", Tone::good, analysis.resolved);
  sections.names("Known regressions that have not passed yet", Tone::plain, analysis.unconfirmed);
  sections.names("Known regressions that no longer run", Tone::plain, analysis.vanished);
  sections.tests("Flaky", Tone::strong,
                 [](const TestFinding& test) { return test.verdict == TestVerdict::flaky; });
  sections.tests("Suspect", Tone::strong,
                 [](const TestFinding& test) { return test.verdict == TestVerdict::suspect; });
  sections.tests("Failed, and in need of data", Tone::strong, [](const TestFinding& test) {
    return test.verdict == TestVerdict::needs_data && test.failures > 0 && !test.passes_now;
  });
  sections.clusters();
  sections.quarantined();
}

std::string tests_markdown(TestsReport report) {
  report.wraps_cells = true;
  for (;; report.most_rows /= 2) {
    std::string text = "<!-- assay flaky tests -->\n" + markdown_of(report);
    if (text.size() <= most_markdown_bytes || report.most_rows == 0) return text;
  }
}

}  // namespace assay::flaky
