#include "flaky/quarantine/quarantine.h"

#include <algorithm>

#include "flaky/quarantine/branch.h"
#include "flaky/quarantine/review.h"
#include "flaky/quarantine/tracker.h"
#include "harness/report/markdown.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// It names no test: in a commit message, "fixes #1" or "@name" in a title would take effect.
std::string subject_of(const QuarantineOutcome& outcome) {
  const auto count = [&](QuarantineAction action) -> std::size_t {
    return std::ranges::count(outcome.steps, action, &QuarantineStep::action);
  };
  const std::size_t tagged = count(QuarantineAction::quarantine);
  const std::size_t freed = count(QuarantineAction::release);
  if (tagged == 0 && freed == 0) return "Record the issues of quarantined tests";
  if (tagged == 0) return "Release " + counted(freed, "test") + " from quarantine";
  return "Quarantine " + counted(tagged, "flaky test") +
         (freed == 0 ? "" : " and release " + std::to_string(freed));
}

class QuarantineJob {
 public:
  explicit QuarantineJob(const QuarantineOptions& options)
      : options_(options),
        notify_(options.history.notify),
        commits_(options.commit || options.pull_request),
        applies_(options.apply || commits_),
        workspace_(options.root, options.commands, applies_,
                   [this](const Path& file) { refuse_uncommitted(file); }),
        state_file_(std::filesystem::weakly_canonical(std::filesystem::absolute(
            options.state.empty() ? workspace_.root() / usual_quarantine_file : options.state))),
        tracker_(options.repository, workspace_.root(), notify_) {}

  QuarantineOutcome run(double now) {
    const std::optional<Descriptor> lock = applies_ ? try_lock(workspace_.root()) : std::nullopt;
    if (applies_ && !lock) throw Error("another assay is at work in " + workspace_.root().string());
    state_ = read_quarantine(state_file_);
    const std::string state_before = quarantine_text(state_);
    if (commits_) open_repository();
    try {
      outcome_ = review_quarantine(options_, now, workspace_, state_, [this] { save(); });
      list_issue_steps();
      outcome_.applied = applies_;
      if (outcome_.steps.empty()) return outcome_;
      if (commits_ && !choose_branch(state_before)) {
        workspace_.undo_all();
        outcome_.applied = false;
        return outcome_;
      }
      if (applies_ && !options_.no_issues) update_issues();
      if (commits_) commit();
    } catch (const Error&) {
      workspace_.undo_all();
      throw;
    }
    if (options_.pull_request && !outcome_.branch.empty()) propose();
    return outcome_;
  }

 private:
  // A fault is thrown later, since the review would take it for that of one test.
  void save() {
    try {
      workspace_.save(state_file_, quarantine_text(state_));
    } catch (const Error& error) {
      unsaved_ = error;
    }
  }

  void refuse_uncommitted(const Path& file) const {
    if (!git_) return;
    const std::string name = file.lexically_relative(workspace_.root()).string();
    if (!git_->can_track(file)) throw Error(name + " is ignored by git, or in a submodule");
    if (git_->has_changes(file)) throw Error(name + " has changes that are not committed");
  }

  bool branch_exists(const std::string& name) const {
    return git_->has_branch(name) || (options_.pull_request && git_->origin_has_branch(name));
  }

  void open_repository() {
    git_.emplace(workspace_.root());
    base_ = git_->current_branch();
    if (!options_.branch.empty()) git_->require_branch_name(options_.branch);
    if (git_->can_track(state_file_) && git_->has_changes(state_file_)) {
      throw Error(Place{state_file_.string()}, "it has changes that are not committed",
                  {"commit them, with the tags that they stand for"});
    }
  }

  // The same steps from the same state get the same name, so they are proposed once.
  bool choose_branch(const std::string& state_before) {
    if (!options_.branch.empty()) {
      if (branch_exists(options_.branch)) {
        throw Error("the branch " + options_.branch + " exists", {"give another --branch"});
      }
      branch_ = options_.branch;
      return true;
    }
    std::vector<std::string> tests;
    for (const QuarantineStep& step : outcome_.steps) tests.push_back(step.test);
    std::ranges::sort(tests);
    branch_ = "assay/quarantine-" + sha256(state_before + join(tests, "\n")).substr(0, 8);
    if (!branch_exists(branch_)) return true;
    notify_("nothing was changed: the branch " + branch_ +
            " has these changes; merge or delete it");
    return false;
  }

  static bool issue_is_due(const QuarantineEntry& entry) {
    return entry.released ? entry.issue && entry.issue->open : !entry.issue;
  }

  // Catches up on what an earlier run could not do.
  void list_issue_steps() {
    if (unsaved_) throw Error(*unsaved_);
    if (options_.no_issues || !tracker_.obstacle().empty()) return;
    for (const QuarantineEntry& entry : state_) {
      if (!issue_is_due(entry) || step_of(entry) != outcome_.steps.end()) continue;
      outcome_.steps.push_back(
          {entry.released ? QuarantineAction::close_issue : QuarantineAction::open_issue,
           entry.test, entry.file, entry.reason, ""});
    }
  }

  std::vector<QuarantineStep>::iterator step_of(const QuarantineEntry& entry) {
    return std::ranges::find(outcome_.steps, entry.test, &QuarantineStep::test);
  }

  void update_issues() {
    for (QuarantineEntry& entry : state_) {
      const auto step = step_of(entry);
      if (!issue_is_due(entry) || step == outcome_.steps.end()) continue;
      if (!tracker_.obstacle().empty()) {
        notify_("no issue is opened or closed, since " + tracker_.obstacle());
        return;
      }
      try {
        if (entry.released) {
          tracker_.close_issue(entry);
          entry.issue->open = false;
        } else {
          entry.issue = tracker_.open_issue(entry);
        }
        step->issue_url = entry.issue->url;
        save();
      } catch (const Error& error) {
        notify_("the issue of " + entry.test + " is left for the next run: " + error.what());
        if (step->action >= QuarantineAction::open_issue) outcome_.steps.erase(step);
      }
    }
    if (unsaved_) throw Error(*unsaved_);
  }

  void commit() {
    std::vector<Path> files = workspace_.changed_files();
    if (!git_->can_track(state_file_)) std::erase(files, state_file_);
    if (files.empty()) return;
    git_->commit_on_new_branch(
        branch_, files,
        subject_of(outcome_) +
            "\n\nA quarantined test runs in a lane that blocks nothing, until "
            "it passes\nreliably again. The state file has the evidence.");
    outcome_.branch = branch_;
  }

  void propose() {
    try {
      git_->push(branch_);
      if (!tracker_.obstacle().empty()) {
        notify_("the branch is pushed, but no pull request opened, since " + tracker_.obstacle());
        return;
      }
      outcome_.pull_request_url =
          tracker_.open_pull_request(branch_, base_, subject_of(outcome_), markdown_of(outcome_));
    } catch (const Error& error) {
      outcome_.faults.push_back(error);
    }
  }

  const QuarantineOptions& options_;
  const Notify& notify_;
  bool commits_;
  bool applies_;
  TestWorkspace workspace_;
  Path state_file_;
  QuarantineTracker tracker_;
  std::optional<WorkingCopy> git_;
  std::string base_;
  std::string branch_;
  QuarantineState state_;
  std::optional<Error> unsaved_;
  QuarantineOutcome outcome_;
};

}  // namespace

QuarantineOutcome quarantine_tests(const QuarantineOptions& options, double now) {
  if (!std::filesystem::is_directory(options.root)) {
    throw Error(Place{options.root.string()}, "there is no such folder",
                {"--root is the folder in which the tests are run"});
  }
  return QuarantineJob(options).run(now);
}

}  // namespace assay::flaky
