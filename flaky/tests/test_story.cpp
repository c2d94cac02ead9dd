#include "flaky/tests/test_story.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "flaky/tests/timelines.h"
#include "support/error.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t most_candidates = 10;
constexpr std::size_t most_suggestions = 3;

// The fewest edits that turn `part` into any stretch of `text`.
std::size_t edits_to_occur(std::string_view part, std::string_view text) {
  std::vector<std::size_t> edits(part.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  std::size_t fewest = part.size();
  for (const char c : text) {
    std::size_t diagonal = 0;
    for (std::size_t at = 1; at <= part.size(); ++at) {
      const std::size_t replaced = diagonal + (part[at - 1] == c ? 0 : 1);
      diagonal = edits[at];
      edits[at] = std::min({replaced, edits[at] + 1, edits[at - 1] + 1});
    }
    fewest = std::min(fewest, edits.back());
  }
  return fewest;
}

Error no_such_test(const TestHistory& history, const std::string& wanted) {
  const std::string part = fold_case(utf8_prefix(wanted, 200));
  std::vector<std::pair<std::size_t, std::string_view>> near;
  for (const TestName& test : history.tests) {
    const std::size_t edits = edits_to_occur(part, fold_case(utf8_prefix(test.id, 1000)));
    if (edits <= std::max<std::size_t>(2, part.size() / 3)) near.emplace_back(edits, test.id);
  }
  std::ranges::sort(near);
  std::vector<std::string> hints;
  for (std::size_t at = 0; at < std::min(near.size(), most_suggestions); ++at) {
    hints.push_back(fmt::format("did you mean \"{}\"?", near[at].second));
  }
  if (hints.empty()) hints.emplace_back("`assay tests analyze --json` lists every test's id");
  if (history.older_runs > 0) hints.emplace_back("--days reaches further back");
  return Error(fmt::format("no test is called \"{}\"", wanted), hints);
}

std::string error_line(const TestFailure& failure) {
  std::string_view text = trim(trim(failure.message).empty() ? failure.trace : failure.message);
  text = trim(utf8_prefix(text.substr(0, text.find('\n')), 300));
  if (text.empty()) return failure.type;
  if (text.find(failure.type) != text.npos) return std::string(text);
  return fmt::format("{}: {}", failure.type, text);
}

// Says what each run changed, as the verdict counts it.
class Narrator {
 public:
  std::string note(TestStatus status, std::uint32_t commit, bool dirty) {
    if (status == TestStatus::skipped) return "";
    const bool failed = status == TestStatus::failed;
    const auto differs = [&](const std::map<std::uint32_t, bool>& last) {
      return last.contains(commit) && last.at(commit) != failed;
    };
    std::string note;
    if (commit != no_commit && !dirty && differs(last_clean_)) {
      note = "flip";
    } else if (commit != no_commit && differs(last_)) {
      note = "dirty flip";
    } else if (previous_ && previous_->failed != failed && previous_->commit != commit) {
      note = failed ? "now fails" : "now passes";
    }
    if (previous_ && previous_->failed != failed && note.find("flip") == note.npos &&
        (commit == no_commit || previous_->commit == no_commit)) {
      note = "unsure flip";
    }
    if (status == TestStatus::flaky_in_run) note += note.empty() ? "retry flip" : ", retry flip";
    last_[commit] = failed;
    if (!dirty) last_clean_[commit] = failed;
    previous_ = Outcome{commit, failed};
    return note;
  }

 private:
  struct Outcome {
    std::uint32_t commit;
    bool failed;
  };

  std::map<std::uint32_t, bool> last_;  // Whether it failed, by commit.
  std::map<std::uint32_t, bool> last_clean_;
  std::optional<Outcome> previous_;
};

}  // namespace

std::uint32_t find_test(const TestHistory& history, const std::string& wanted) {
  if (trim(wanted).empty()) throw Error("the test's name is empty");
  const std::string folded = fold_case(wanted);
  const std::vector<std::function<bool(const TestName&)>> ways{
      [&](const TestName& test) { return test.id == wanted; },
      [&](const TestName& test) { return test.name == wanted; },
      [&](const TestName& test) { return test.id.find(wanted) != std::string::npos; },
      [&](const TestName& test) { return fold_case(test.id).find(folded) != std::string::npos; }};
  for (const auto& fits : ways) {
    std::vector<std::uint32_t> found;
    for (std::uint32_t test = 0; test < history.tests.size(); ++test) {
      if (fits(history.tests[test])) found.push_back(test);
    }
    if (found.empty()) continue;
    if (found.size() == 1) return found.front();
    std::vector<std::string> hints;
    for (std::size_t at = 0; at < std::min(found.size(), most_candidates); ++at) {
      hints.push_back(history.tests[found[at]].id);
    }
    if (found.size() > most_candidates) {
      hints.push_back(fmt::format("and {} more", with_commas(found.size() - most_candidates)));
    }
    throw Error(
        fmt::format("\"{}\" fits {}; name one by its id", wanted, counted(found.size(), "test")),
        hints);
  }
  throw no_such_test(history, wanted);
}

TestStory story_of(const TestAnalysis& analysis, std::uint32_t test) {
  const TestHistory& history = analysis.history;
  std::vector<const FailureCluster*> cluster_of(history.failures.size());
  for (const FailureCluster& cluster : analysis.clusters) {
    // A failure that says nothing is in a cluster for each test that has it.
    if (!std::ranges::binary_search(cluster.tests, test)) continue;
    for (const std::uint32_t failure : cluster.failures) cluster_of[failure] = &cluster;
  }
  const std::vector<std::uint32_t> commits = number_commits(history.runs);
  TestStory story{&analysis, &*std::ranges::find(analysis.findings, test, &TestFinding::test), {}};
  std::map<std::string, Narrator> narrators;
  const auto paired_by = story.finding->paired_by;
  for (std::size_t at = 0; at < history.runs.size(); ++at) {
    const TestRun& run = history.runs[at];
    const auto result = std::ranges::lower_bound(run.results, test, {}, &TestResult::test);
    if (result == run.results.end() || result->test != test) continue;
    StoryStep& step = story.steps.emplace_back();
    step.run = &run;
    step.status = result->status;
    Narrator& narrator = narrators[paired_by == nullptr ? "" : run.*paired_by];
    step.note = narrator.note(result->status, commits[at], run.dirty);
    if (result->failure == no_failure) continue;
    step.cluster = cluster_of[result->failure];
    step.error = error_line(history.failures[result->failure]);
  }
  return story;
}

}  // namespace assay::flaky
