#include "flaky/quarantine/review.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "flaky/quarantine/tags.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// Only * is special: the names of tests are full of brackets and question marks.
bool fits(const std::string& pattern, const std::string& text) {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '?' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return ::fnmatch(escaped.c_str(), text.c_str(), 0) == 0;
}

bool has_comment(const Path& file, const std::string& key) {
  return content_if_any(file).value_or("").find(quarantine_comment(key)) != std::string::npos;
}

// What a test did before its release is no reason to quarantine it again.
void forget_before_release(TestHistory& history, const QuarantineState& state) {
  std::vector<double> released(history.tests.size(), -HUGE_VAL);
  for (const QuarantineEntry& entry : state) {
    for (std::size_t test = 0; entry.released && test < released.size(); ++test) {
      if (entry.reported.covers(history.tests[test])) released[test] = entry.since;
    }
  }
  for (TestRun& run : history.runs) {
    std::erase_if(run.results,
                  [&](const TestResult& result) { return run.time <= released[result.test]; });
  }
}

class Review {
 public:
  Review(const QuarantineOptions& options, double now, TestWorkspace& workspace,
         QuarantineState& state, const std::function<void()>& save)
      : options_(options),
        workspace_(workspace),
        state_(state),
        save_(save),
        history_(read_test_history(options.history)) {
    // A runner's clock may be ahead, and no run that is known already came after this moment.
    if (!history_.runs.empty()) now = std::max(now, history_.runs.back().time);
    now_ = std::ceil(now * 1000) / 1000;
    for (const TestFinding& finding : findings()) {
      if (finding.verdict == TestVerdict::regression) regressions_.push_back(finding.test);
    }
  }

  QuarantineOutcome run() {
    const auto progress = quarantine_progress(state_, history_, options_.history);
    auto next = progress.begin();
    for (QuarantineEntry& entry : state_) {
      if (entry.released) continue;
      const QuarantineProgress& own = *next++;
      attempt(entry.test, [&] { consider_release(entry, own.clean_passes); });
      if (!entry.released) outcome_.waiting.push_back(own);
    }
    forget_before_release(history_, state_);
    for (const TestFinding& finding : findings()) {
      if (finding.verdict != TestVerdict::flaky) continue;
      attempt(history_.tests[finding.test].id, [&] { consider_quarantine(finding); });
    }
    if (marker_removed_ && std::ranges::none_of(state_, [](const QuarantineEntry& entry) {
          return !entry.released && entry.runner == TestRunner::pytest;
        })) {
      attempt("pytest's `markers`", [&] { workspace_.unregister_marker(); });
    }
    return outcome_;
  }

 private:
  std::vector<TestFinding> findings() const {
    return judge_tests(history_, options_.verdicts, cluster_failures(history_, {}));
  }

  void attempt(const std::string& test, const std::function<void()>& work) {
    try {
      work();
    } catch (const Unavailable& error) {
      if (faults_.insert(error.what()).second) outcome_.faults.push_back(error);
      outcome_.left_alone.push_back({test, error.what()});
    } catch (const Error& error) {
      options_.history.notify(test + " is left alone: " + error.what());
      outcome_.left_alone.push_back({test, error.what()});
    }
  }

  bool has_regressed(const ReportedAs& reported) const {
    return std::ranges::any_of(
        regressions_, [&](std::uint32_t test) { return reported.covers(history_.tests[test]); });
  }

  void consider_release(QuarantineEntry& entry, std::size_t passes) {
    if (has_regressed(entry.reported)) {
      options_.history.notify(entry.test + " is in quarantine, but now fails every time");
    }
    const bool earned = passes >= entry.needed;
    const Path file = workspace_.root() / entry.file;
    if (!earned && workspace_.holds(file) && has_comment(file, entry.key)) return;

    const TestListing listing = workspace_.listing(entry.runner);
    const auto test = std::ranges::find_if(listing.tests, [&](const ListedTest& listed) {
      return listed.reported.covers(
          {.name = entry.reported.names.front(), .class_name = entry.reported.class_name});
    });
    std::string reason = counted(passes, "clean run") + " in a row";
    if (test == listing.tests.end()) {
      const auto keeps_tag = [&](const ListedTest& other) {
        return other.quarantined && has_comment(other.file, entry.key);
      };
      if (!listing.errors.empty() || (workspace_.holds(file) && has_comment(file, entry.key)) ||
          std::ranges::any_of(listing.tests, keeps_tag)) {
        throw Error(runner_name(entry.runner) +
                    " no longer lists it; if it was renamed, remove its tag by hand");
      }
      reason = "the test is gone";
    } else if (!test->quarantined) {
      if (!earned) throw Error("it is in the state file, but its tag is gone");
      reason += "; its tag was gone already";
    } else if (!earned) {
      return;
    } else {
      if (!test->obstacle.empty()) throw Error(test->obstacle);
      workspace_.untag(entry.runner, *test, entry.key);
    }
    marker_removed_ = marker_removed_ || entry.runner == TestRunner::pytest;
    entry.released = true;
    entry.since = now_;
    entry.reason = reason;
    record(QuarantineAction::release, entry);
  }

  ListedTest only_listing_of(const TestName& name, TestRunner runner) {
    const std::vector<ListedTest>& tests = workspace_.listing(runner).tests;
    const auto named = [&](const ListedTest& test) { return test.reported.covers(name); };
    const auto test = std::ranges::find_if(tests, named);
    if (test == tests.end()) throw Error(runner_name(runner) + " lists no such test in --root");
    if (std::ranges::count_if(tests, named) > 1) throw Error("its title is repeated");
    if (!test->obstacle.empty()) throw Error(test->obstacle);
    const auto shares_place = [&](const ListedTest& other) {
      return other.line == test->line && other.column == test->column && other.file == test->file;
    };
    if (std::ranges::count_if(tests, shares_place) > 1) {
      throw Error("its title is computed or repeated: one place declares it and other tests");
    }
    return *test;
  }

  void refuse_if_critical(const std::vector<std::string>& names) const {
    for (const std::string& pattern : options_.critical) {
      if (std::ranges::any_of(names,
                              [&](const std::string& name) { return fits(pattern, name); })) {
        throw Error("it is on the critical list");
      }
    }
  }

  void consider_quarantine(const TestFinding& finding) {
    const TestName& name = history_.tests[finding.test];
    if (std::ranges::any_of(state_, [&](const QuarantineEntry& entry) {
          return !entry.released && entry.reported.covers(name);
        })) {
      return;
    }
    if (finding.confidence != Certainty::high) {
      outcome_.left_alone.push_back({name.id, "it is flaky, but not yet with high confidence"});
      return;
    }
    refuse_if_critical({name.id, name.name});
    const auto runner = likely_runner(name, workspace_.root(), options_.commands);
    if (!runner) throw Error("it seems to be no test of pytest or Playwright in --root");
    const ListedTest test = only_listing_of(name, *runner);
    const std::string file = test.file.lexically_relative(workspace_.root()).string();
    const std::size_t group_end = name.name.rfind(" › ");
    const std::string title =
        group_end == std::string::npos ? name.name : name.name.substr(group_end + sizeof "› ");
    refuse_if_critical({test.id, file, title, test.reported.names.front()});
    if (has_regressed(test.reported))
      throw Error("in another project, or over a longer time, it is a regression");

    const std::string key = sha256(runner_name(*runner) + test.id).substr(0, 8);
    if (!test.quarantined) {
      workspace_.tag(*runner, test, key);
    } else if (!has_comment(test.file,
                            key)) {  // With it, a run was cut short before it could save.
      throw Error("somebody else has tagged it already");
    }
    QuarantineEntry entry{.test = name.id,
                          .key = key,
                          .runner = *runner,
                          .reported = test.reported,
                          .file = file,
                          .reason = finding.reason,
                          .needed = options_.release_after,
                          .since = now_};
    if (const auto old = std::ranges::find(state_, key, &QuarantineEntry::key);
        old != state_.end()) {
      if (old->issue && old->issue->open) entry.issue = old->issue;
      state_.erase(old);
    }
    state_.insert(std::ranges::upper_bound(state_, entry.test, {}, &QuarantineEntry::test), entry);
    record(QuarantineAction::quarantine, entry);
  }

  void record(QuarantineAction action, const QuarantineEntry& entry) {
    outcome_.steps.push_back({action, entry.test, entry.file, entry.reason, ""});
    save_();
  }

  const QuarantineOptions& options_;
  TestWorkspace& workspace_;
  QuarantineState& state_;
  const std::function<void()>& save_;
  TestHistory history_;
  double now_ = 0;
  std::vector<std::uint32_t> regressions_;
  std::set<std::string> faults_;
  bool marker_removed_ = false;
  QuarantineOutcome outcome_;
};

}  // namespace

QuarantineOutcome review_quarantine(const QuarantineOptions& options, double now,
                                    TestWorkspace& workspace, QuarantineState& state,
                                    const std::function<void()>& save) {
  return Review(options, now, workspace, state, save).run();
}

}  // namespace assay::flaky
