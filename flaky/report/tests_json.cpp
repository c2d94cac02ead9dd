#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "flaky/report/tests_report.h"
#include "flaky/tests/analyze_tests.h"
#include "flaky/tests/verdict_names.h"
#include "support/json/json_writer.h"
#include "support/text/iso_time.h"

namespace assay::flaky {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string json_text(const std::string& text) {
  std::string out;
  append_json_string(text, out);
  return out;
}

std::string json_texts(const std::vector<std::string>& texts) {
  std::string list = "[";
  for (const std::string& text : texts) {
    if (list.size() > 1) list += ", ";
    append_json_string(text, list);
  }
  return list + "]";
}

// Writes a finding as text: as a tree, those of a large suite take longer than reading its reports.
class FindingWriter {
 public:
  explicit FindingWriter(const TestHistory& history) : history_(history) {
    for (const TestRun& run : history.runs) times_.push_back(json_text(iso_time(run.time)));
  }

  void write(const TestFinding& finding, std::string& out) const {
    const TestName& test = history_.tests[finding.test];
    out += fmt::format(
        R"({{"id": {}, "name": {}, "verdict": "{}", "confidence": "{}", "reason": {}, )"
        R"("suite": {}, "class_name": {}, "file": {}, "new": {}, "since_commit": {}, )"
        R"("flake_rate": {}, "flips": {}, "pairs": {}, "runs": {}, "failures": {}, )",
        json_text(test.id), json_text(test.name), name_of(finding.verdict),
        name_of(finding.confidence), json_text(finding.reason), json_text(test.suite),
        json_text(test.class_name), json_text(test.file), finding.is_new,
        finding.since_commit.empty() ? "null" : json_text(finding.since_commit), finding.flake_rate,
        finding.flips, finding.pairs, finding.runs, finding.failures);
    out += fmt::format(
        R"("first_seen": {}, "last_seen": {}, "first_failure": {}, "last_failure": {}, )"
        R"("removed": {}, "failing_seeds": {}, "signatures": {}, "commits_left_out": {}, )"
        R"("commits": [)",
        time_of(finding.first_seen), time_of(finding.last_seen), time_of(finding.first_failure),
        time_of(finding.last_failure), finding.removed, json_texts(finding.failing_seeds),
        json_texts(finding.signatures), finding.commits_left_out);
    for (const CommitTally& tally : finding.commits) {
      if (&tally != finding.commits.data()) out += ", ";
      append_json_string(tally.commit, out.append(R"({"commit": )"));
      out.append(R"(, "passed": )").append(std::to_string(tally.passed));
      out.append(R"(, "failed": )").append(std::to_string(tally.failed));
      out.append(R"(, "flaky_in_run": )").append(std::to_string(tally.flaky_in_run)) += '}';
    }
    out += "]}";
  }

 private:
  std::string_view time_of(std::optional<std::size_t> run) const {
    return run && *run < times_.size() ? std::string_view(times_[*run]) : "null";
  }

  const TestHistory& history_;
  std::vector<std::string> times_;
};

Json findings_json(const TestAnalysis& analysis) {
  const FindingWriter writer(analysis.history);
  std::string text = "[";
  for (const TestFinding& finding : analysis.findings) {
    text += text.size() == 1 ? "\n    " : ",\n    ";
    writer.write(finding, text);
  }
  text += analysis.findings.empty() ? "]" : "\n  ]";
  return verbatim_json(text);
}

Json cluster_json(const FailureCluster& cluster, const TestHistory& history) {
  std::vector<std::string> tests;
  tests.reserve(cluster.tests.size());
  for (const std::uint32_t test : cluster.tests) tests.push_back(history.tests[test].id);
  return {{"id", cluster.id},
          {"occurrences", cluster.occurrences},
          {"tests", verbatim_json(json_texts(tests))},
          {"title", cluster.title},
          {"new", cluster.is_new},
          {"cause", text_or_null(cluster.cause)},
          {"first_seen", iso_time(history.runs[cluster.first_run].time)},
          {"last_seen", iso_time(history.runs[cluster.last_run].time)}};
}

std::vector<std::string> regressions_of(const TestAnalysis& analysis, bool is_new) {
  std::vector<std::string> ids;
  for (const TestFinding& finding : analysis.findings) {
    if (finding.verdict == TestVerdict::regression && finding.is_new == is_new) {
      ids.push_back(analysis.history.tests[finding.test].id);
    }
  }
  std::ranges::sort(ids);
  return ids;
}

Json window_json(const TestHistory& history) {
  const bool any = !history.runs.empty();
  return {{"runs", history.runs.size()},
          {"older_runs", history.older_runs},
          {"runs_without_commit", std::ranges::count(history.runs, "", &TestRun::commit)},
          {"from", any ? Json(iso_time(history.runs.front().time)) : Json()},
          {"to", any ? Json(iso_time(history.runs.back().time)) : Json()}};
}

}  // namespace

void to_json(Json& json, const TestsReport& report) {
  const TestAnalysis& analysis = *report.analysis;
  const TestTotals& totals = analysis.history.totals;
  json["headline"] = analysis.headline;
  json["passed"] = new_regressions(analysis) == 0;
  json["window"] = window_json(analysis.history);
  json["totals"] = {{"testcases", totals.testcases},
                    {"passed", totals.passed},
                    {"failed", totals.failed},
                    {"skipped", totals.skipped},
                    {"flaky_in_run", totals.flaky_in_run}};
  for (const TestVerdict verdict :
       {TestVerdict::regression, TestVerdict::flaky, TestVerdict::suspect, TestVerdict::stable,
        TestVerdict::needs_data}) {
    json["verdicts"][name_of(verdict)] = tests_judged(analysis, verdict);
  }
  json["new_regressions"] = regressions_of(analysis, true);
  json["baseline"] = !analysis.has_baseline ? Json()
                                            : Json{{"known", regressions_of(analysis, false)},
                                                   {"resolved", analysis.resolved},
                                                   {"unconfirmed", analysis.unconfirmed},
                                                   {"vanished", analysis.vanished}};
  json["tests"] = findings_json(analysis);
  json["causes"] = text_or_null(analysis.causes);
  json["clusters"] = Json::array();
  for (const FailureCluster& cluster : analysis.clusters) {
    json["clusters"].push_back(cluster_json(cluster, analysis.history));
  }
  json["quarantined"] = Json::array();
  for (const QuarantineProgress& progress : analysis.quarantined) {
    json["quarantined"].push_back({{"id", progress.test},
                                   {"clean_passes", progress.clean_passes},
                                   {"needed", progress.needed},
                                   {"issue_url", text_or_null(progress.issue_url)}});
  }
}

void to_json(Json& json, const TestStory& story) {
  constexpr std::array statuses{"passed", "failed", "skipped", "flaky_in_run"};
  std::string finding;
  FindingWriter(story.analysis->history).write(*story.finding, finding);
  json["test"] = Json::parse(finding);
  json["test"].erase("new");
  json["runs"] = Json::array();
  for (const StoryStep& step : story.steps) {
    json["runs"].push_back({{"time", iso_time(step.run->time)},
                            {"commit", text_or_null(step.run->commit)},
                            {"dirty", step.run->dirty},
                            {"runner", text_or_null(step.run->runner)},
                            {"seed", text_or_null(step.run->seed)},
                            {"source", step.run->source},
                            {"status", statuses.at(static_cast<std::size_t>(step.status))},
                            {"change", text_or_null(step.note)},
                            {"cluster", step.cluster != nullptr ? Json(step.cluster->id) : Json()},
                            {"error", text_or_null(step.error)}});
  }
}

}  // namespace assay::flaky
