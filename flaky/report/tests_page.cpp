#include "flaky/report/tests_page.h"

#include <nlohmann/json.hpp>

#include "flaky/data.h"
#include "flaky/tests/verdict_names.h"
#include "harness/report/html/web_page.h"
#include "support/json/json.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "support/version.h"

namespace assay::flaky {
namespace {

constexpr std::size_t trace_bytes = 4000;

// By test, a letter a run: passed, failed, skipped, retried, or a space where it did not run.
std::vector<std::string> strips_of(const TestHistory& history) {
  constexpr std::string_view letters = "pfsr";
  std::vector<std::string> strips(history.tests.size(), std::string(history.runs.size(), ' '));
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    for (const TestResult& result : history.runs[run].results) {
      strips[result.test][run] = letters[static_cast<std::size_t>(result.status)];
    }
  }
  return strips;
}

Json runs_json(const TestHistory& history) {
  Json runs = Json::array();
  for (const TestRun& run : history.runs) {
    runs.push_back({{"time", iso_time(run.time)},
                    {"commit", run.commit},
                    {"platform", run.platform},
                    {"runner", run.runner},
                    {"seed", run.seed},
                    {"dirty", run.dirty}});
  }
  return runs;
}

Json tests_json(const TestAnalysis& analysis) {
  const std::vector<std::string> strips = strips_of(analysis.history);
  Json tests = Json::array();
  for (const TestFinding& finding : analysis.findings) {
    tests.push_back({{"number", finding.test},
                     {"id", analysis.history.tests[finding.test].id},
                     {"verdict", name_of(finding.verdict)},
                     {"confidence", name_of(finding.confidence)},
                     {"reason", finding.reason},
                     {"flake_rate", finding.flake_rate},
                     {"runs", finding.runs},
                     {"failures", finding.failures},
                     {"is_new", finding.is_new},
                     {"strip", strips[finding.test]}});
  }
  return tests;
}

Json clusters_json(const TestAnalysis& analysis) {
  Json clusters = Json::array();
  for (const FailureCluster& cluster : analysis.clusters) {
    const TestFailure& example = analysis.history.failures[cluster.example];
    const bool repeats = example.trace.find(example.message) != std::string::npos;
    const std::string text = repeats ? example.trace : example.message + "\n" + example.trace;
    clusters.push_back({{"id", cluster.id},
                        {"title", cluster.title},
                        {"occurrences", cluster.occurrences},
                        {"tests", cluster.tests},
                        {"first_run", cluster.first_run},
                        {"last_run", cluster.last_run},
                        {"is_new", cluster.is_new},
                        {"cause", cluster.cause},
                        {"trace", utf8_prefix(text, trace_bytes)},
                        {"trace_is_cut", text.size() > trace_bytes}});
  }
  return clusters;
}

}  // namespace

std::string tests_page(const TestAnalysis& analysis) {
  Json quarantined = Json::array();
  for (const QuarantineProgress& progress : analysis.quarantined) {
    quarantined.push_back({{"test", progress.test},
                           {"clean_passes", progress.clean_passes},
                           {"needed", progress.needed},
                           {"issue_url", progress.issue_url}});
  }
  Json data{{"version", version()},
            {"headline", analysis.headline},
            {"causes", analysis.causes},
            {"has_baseline", analysis.has_baseline},
            {"older_runs", analysis.history.older_runs}};
  data["resolved"] = analysis.resolved;
  data["quarantined"] = std::move(quarantined);
  data["runs"] = runs_json(analysis.history);
  data["tests"] = tests_json(analysis);
  data["clusters"] = clusters_json(analysis);
  return page_html({.title = "Test history",
                    .folder = "tests",
                    .blocks = {{"tests", dump_json(data)}},
                    .files = flaky_data()});
}

}  // namespace assay::flaky
