#include "flaky/jobs/rerun/rerun_plan.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "support/text/text.h"

namespace assay::flaky {
namespace {

bool is_named(const FailedJob& job, const std::string& name) {
  return fold_case(name) == fold_case(job.workflow) || name == std::to_string(job.workflow_id);
}

bool matches(const FailedJob& job, const std::string& pattern) {
  return is_named(job, pattern) ||
         ::fnmatch(fold_case(pattern).c_str(), fold_case(job.workflow).c_str(), 0) == 0;
}

// A workflow without failures may well be asked for; one that the scan never saw is a slip.
void refuse_unknown_workflows(const Scan& scan, const RerunChoice& choice) {
  std::set<std::pair<std::string, std::int64_t>> seen;
  for (const Build& build : scan.builds) seen.emplace(build.workflow, build.workflow_id);
  for (const FailedJob& job : scan.failed) seen.emplace(job.workflow, job.workflow_id);
  for (const std::string& pattern : choice.workflows) {
    std::vector<std::string> others;
    for (const auto& [name, id] : seen) {
      if (!matches({.workflow_id = id, .workflow = name}, pattern)) others.push_back(name);
    }
    if (others.size() < seen.size()) continue;
    throw Error("the scan has no workflow \"" + pattern + "\"", {suggest(pattern, others)});
  }
}

double mean_seconds(const FailedJob& job) {
  double total = 0;
  for (const JobTry& one : job.tries) total += std::max(0.0, one.completed - one.started);
  return std::ceil(total / job.tries.size());
}

RerunOutcome obstacle(const FailedJob& job, const Build& build, const RerunChoice& choice,
                      double now) {
  if (now - build.created >= rerun_window_seconds) return RerunOutcome::too_old;
  if (build.attempts >= most_run_attempts) return RerunOutcome::too_many_attempts;
  const bool named = std::ranges::any_of(
      choice.workflows, [&](const std::string& name) { return is_named(job, name); });
  const bool deploys = sounds_like_deployment(job.workflow) || sounds_like_deployment(job.job) ||
                       sounds_like_deployment(build.event);
  return deploys && !named ? RerunOutcome::may_deploy : RerunOutcome::planned;
}

void share_budget(const RerunBudget& budget, std::map<std::int64_t, Build>& builds,
                  RerunPlan& plan) {
  RerunSpending spent = plan.spent_before;
  for (RerunTarget& target : plan.targets) {
    if (target.outcome != RerunOutcome::planned) continue;
    int& attempts = builds[target.run_id].attempts;
    const std::size_t wanted = std::min<int>(budget.reruns_each + 1 - std::ssize(target.job.tries),
                                             most_run_attempts - attempts);
    target.allowed = std::min(wanted, budget.room(spent, target.seconds_each));
    attempts += target.allowed;
    spent.reruns += target.allowed;
    spent.seconds += target.allowed * target.seconds_each;
  }
  plan.at_most = {spent.reruns - plan.spent_before.reruns,
                  spent.seconds - plan.spent_before.seconds};
}

}  // namespace

std::size_t RerunBudget::room(const RerunSpending& spent, double seconds_each) const {
  const std::size_t by_count = reruns - std::min(reruns, spent.reruns);
  if (!minutes) return by_count;
  const double by_time = std::floor((*minutes * 60 - spent.seconds) / std::max(1.0, seconds_each));
  return static_cast<std::size_t>(std::clamp<double>(by_time, 0, by_count));
}

bool sounds_like_deployment(const std::string& name) {
  constexpr std::array words{"deploy", "release", "publish", "promote", "rollout", "terraform"};
  // What is in brackets is a leg of a matrix, as in "build (Release)".
  const std::string lower = ascii_lower(name.substr(0, name.find('(')));
  return trim(lower) == "cd" || std::ranges::any_of(words, [&](const char* word) {
           return lower.find(word) != lower.npos;
         });
}

RerunPlan plan_reruns(const Scan& scan, const RerunChoice& choice, const RerunBudget& budget,
                      const RerunJournal& journal, double now) {
  refuse_unknown_workflows(scan, choice);
  std::map<std::int64_t, Build> builds;
  for (const Build& build : scan.builds) builds[build.id] = build;

  RerunPlan plan{.repository = scan.summary.repository, .spent_before = journal.spent()};
  for (const FailedJob& job : scan.failed) {
    const bool chosen = choice.workflows.empty() ||
                        std::ranges::any_of(choice.workflows, [&](const std::string& pattern) {
                          return matches(job, pattern);
                        });
    if (!chosen || job.tries.empty() || std::ssize(job.tries) > budget.reruns_each) continue;
    const JobTry& last = job.tries.back();
    if (job.tries.size() > 1 && !choice.include_rerun && !journal.mentions(last.run_id, job.job)) {
      ++plan.rerun_by_others;
      continue;
    }
    const Build& build =
        builds.try_emplace(last.run_id, Build{.created = last.started}).first->second;
    plan.targets.push_back({.job = job,
                            .run_id = last.run_id,
                            .seconds_each = mean_seconds(job),
                            .outcome = obstacle(job, build, choice, now)});
  }
  std::ranges::stable_sort(plan.targets, std::greater{}, [&](const RerunTarget& target) {
    return std::pair(journal.mentions(target.run_id, target.job.job),
                     target.job.tries.front().started);
  });
  share_budget(budget, builds, plan);
  return plan;
}

}  // namespace assay::flaky
