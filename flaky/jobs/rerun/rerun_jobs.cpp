#include "flaky/jobs/rerun/rerun_jobs.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <list>
#include <thread>

#include "flaky/github/github_live.h"
#include "flaky/github/hung_jobs.h"
#include "flaky/jobs/rerun/record_reruns.h"

namespace assay::flaky {
namespace {

// A request that has started no attempt after this long never arrived.
constexpr double lost_after_seconds = 3600;

// How long a request whose fate is unknown is waited for.
constexpr double doubt_seconds = 120;

constexpr int unauthorised = 401;

// The jobs of one run take turns, as GitHub reruns only a run that has ended.
struct RunQueue {
  std::int64_t run_id = 0;
  std::list<RerunTarget*> targets;
  int accepted_attempt = 0;  // The last that GitHub promised.
  std::optional<double> waiting_since;
};

class Rerunner {
 public:
  Rerunner(Scan& scan, const RerunBudget& budget, const RerunPace& pace,
           const RerunSurroundings& surroundings)
      : scan_(scan),
        budget_(budget),
        pace_(pace),
        with_(surroundings),
        api_(surroundings.client, scan.summary.repository),
        source_(surroundings.client, scan.summary.repository, surroundings.cache,
                surroundings.limits, surroundings.notify) {}

  // Looks at the run once, and asks for the next rerun if it is time.
  void advance(RunQueue& queue) {
    const RerunTarget& first = *queue.targets.front();
    const auto begun = [&](const RerunTarget* one) {
      return with_.journal.mentions(queue.run_id, one->job.job) || affordable(*one);
    };
    if (std::ranges::none_of(queue.targets, begun)) return close(queue, RerunOutcome::over_budget);

    WorkflowRun run;
    try {
      run = api_.run(queue.run_id);
    } catch (const GitHubError& error) {
      if (error.status() != 404 && error.status() != 410) throw;
      return close(queue, RerunOutcome::refused, error.what());
    }
    if (run.sha != first.job.sha) {
      return close(queue, RerunOutcome::refused, "GitHub's run of that id is of another commit");
    }
    if (waits(queue, run)) return;
    const std::vector<WorkflowJob> jobs = catch_up(run);
    for (const RerunTarget* target : queue.targets) fetch_log(*job_in(scan_, target->job), jobs);
    with_.save(scan_);
    while (!queue.targets.empty() && !carry_on(queue, run, jobs)) queue.targets.pop_front();
  }

 private:
  bool affordable(const RerunTarget& target) const {
    return budget_.room(with_.journal.spent(), target.seconds_each) > 0;
  }

  // Records all of the workflow's runs on the commit, and returns the jobs of this one.
  std::vector<WorkflowJob> catch_up(const WorkflowRun& run) {
    std::vector<ScannedRun> runs{{run}};
    for (const Build& build : scan_.builds) {
      if (build.id != run.id && build.sha == run.sha && build.workflow_id == run.workflow_id) {
        runs.push_back({api_.run(build.id)});
      }
    }
    for (ScannedRun& one : runs) one.history = source_.history(one.run, Asking::allowed).value();
    record_reruns(scan_, runs);
    return runs.front().history->jobs;
  }

  // A scan saves requests by leaving the logs of failures that nobody reran, but a case needs one.
  void fetch_log(FailedJob& job, const std::vector<WorkflowJob>& jobs) {
    const auto failure = std::ranges::find(jobs, job.failed_job_id, &WorkflowJob::id);
    if (job.log != LogState::not_fetched || failure == jobs.end()) return;
    try {
      FetchedZips zips;
      const LogExcerpt log = source_.log(*failure, zips, Asking::allowed).value();
      job.log = log.expired ? LogState::expired : LogState::kept;
      job.excerpt = log.expired ? "" : with_annotation(log.text, *failure);
    } catch (const RateLimited&) {
      throw;
    } catch (const Error& error) {
      job.log = LogState::unreadable;
      with_.notify(error.what());
    }
  }

  static void close(RunQueue& queue, RerunOutcome outcome, const std::string& detail = "") {
    for (RerunTarget* target : queue.targets) {
      target->outcome = outcome;
      target->detail = detail;
    }
    queue.targets.clear();
  }

  // Whether an attempt is running, or was asked for and may yet appear.
  bool waits(RunQueue& queue, const WorkflowRun& run) const {
    const double now = with_.now();
    const RerunRequest* asked = with_.journal.request_for(run.id, run.attempt + 1);
    const bool promised = queue.accepted_attempt > run.attempt;
    const bool in_doubt = !promised && asked != nullptr && now - asked->time < lost_after_seconds;
    if (!run.conclusion.empty() && !promised && !in_doubt) {
      queue.waiting_since.reset();
      return false;
    }
    if (!queue.waiting_since) queue.waiting_since = now;
    const bool idle = in_doubt && !run.conclusion.empty();
    if (now - *queue.waiting_since >=
        (idle ? std::min(doubt_seconds, pace_.wait_seconds) : pace_.wait_seconds)) {
      close(queue, RerunOutcome::under_way,
            idle ? "GitHub shows no sign of the request, which counts as lost after an hour" : "");
    }
    return true;
  }

  // Asks for a rerun of the first job, or gives it an outcome and returns false.
  bool carry_on(RunQueue& queue, const WorkflowRun& run, const std::vector<WorkflowJob>& jobs) {
    RerunTarget& target = *queue.targets.front();
    target.job = *job_in(scan_, target.job);
    // Only a job of the latest attempt can be rerun, even if it was merely carried over.
    const auto rank = [&](const WorkflowJob& job) {
      return std::pair(job.attempt, job.completed == target.job.tries.back().completed);
    };
    const WorkflowJob* latest = nullptr;
    for (const WorkflowJob& job : jobs) {
      if (job.name == target.job.job && (latest == nullptr || rank(job) > rank(*latest)))
        latest = &job;
    }
    if (target.job.is_flaky()) {
      target.outcome = RerunOutcome::flaky;
    } else if (std::ssize(target.job.tries) > budget_.reruns_each) {
      target.outcome = RerunOutcome::real;
    } else if (latest == nullptr || !is_failure(latest->conclusion) ||
               (target.requested > 0 && target.job.tries.back().attempt < queue.accepted_attempt)) {
      target.outcome = RerunOutcome::cancelled;
    } else if (with_.now() - run.created >= rerun_window_seconds) {
      target.outcome = RerunOutcome::too_old;
    } else if (run.attempt >= most_run_attempts) {
      target.outcome = RerunOutcome::too_many_attempts;
    } else if (!affordable(target)) {
      target.outcome = RerunOutcome::over_budget;
    } else {
      return request(queue, run.attempt + 1, latest->id);
    }
    return false;
  }

  bool request(RunQueue& queue, int attempt, std::int64_t job_id) {
    RerunTarget& target = *queue.targets.front();
    with_.journal.add({queue.run_id, attempt, target.job.job, with_.now(), target.seconds_each});
    try {
      with_.client.post(api_.path(fmt::format("/jobs/{}/rerun", job_id)), Json::object());
      queue.accepted_attempt = attempt;
    } catch (const RateLimited&) {
      with_.journal.take_back_last();
      throw;
    } catch (const GitHubError& error) {
      if (error.refused()) {
        with_.journal.take_back_last();
        if (error.status() == unauthorised) throw;
        target.outcome = RerunOutcome::refused;
        target.detail = error.what();
        return false;
      }
      with_.notify(std::string(error.what()) + "; waiting to see whether the rerun starts");
    }
    ++target.requested;
    with_.tell(fmt::format("rerun {} of {} / {} on {:.7} (run {}, attempt {})",
                           target.job.tries.size(), target.job.workflow, target.job.job,
                           target.job.sha, queue.run_id, attempt));
    return true;
  }

  Scan& scan_;
  const RerunBudget& budget_;
  const RerunPace& pace_;
  const RerunSurroundings& with_;
  ActionsApi api_;
  LiveActions source_;
};

std::list<RunQueue> queues_of(RerunPlan& plan) {
  std::list<RunQueue> queues;
  for (RerunTarget& target : plan.targets) {
    if (target.outcome != RerunOutcome::planned) continue;
    auto queue = std::ranges::find(queues, target.run_id, &RunQueue::run_id);
    if (queue == queues.end()) queue = queues.insert(queue, {target.run_id});
    queue->targets.push_back(&target);
  }
  return queues;
}

}  // namespace

void rerun_jobs(RerunPlan& plan, Scan& scan, const RerunBudget& budget, const RerunPace& pace,
                const RerunSurroundings& surroundings) {
  Rerunner rerunner(scan, budget, pace, surroundings);
  std::list<RunQueue> queues = queues_of(plan);
  while (!queues.empty()) {
    std::size_t waiting = 0;
    std::size_t promised = 0;
    for (auto queue = queues.begin(); queue != queues.end() && waiting < pace.runs_at_once;) {
      // Better a few jobs settled than many begun: one starts when those before it are provided
      // for.
      if (waiting > 0 && budget.room(surroundings.journal.spent(),
                                     queue->targets.front()->seconds_each) <= promised) {
        break;
      }
      rerunner.advance(*queue);
      if (queue->targets.empty()) {
        queue = queues.erase(queue);
        continue;
      }
      const auto left = budget.reruns_each - std::ssize(queue->targets.front()->job.tries);
      promised += std::max<std::ptrdiff_t>(0, left);
      ++waiting;
      ++queue;
    }
    if (waiting > 0) std::this_thread::sleep_for(std::chrono::duration<double>(pace.poll_seconds));
  }
  plan.applied = true;
  if (std::ranges::count(plan.targets, RerunOutcome::under_way, &RerunTarget::outcome) == 0) {
    surroundings.journal.finish();
  }
}

}  // namespace assay::flaky
