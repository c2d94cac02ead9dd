#include "flaky/jobs/scanner.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "flaky/github/hung_jobs.h"
#include "flaky/jobs/commit_findings.h"
#include "flaky/jobs/scan_file.h"
#include "support/parallel.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t runs_a_batch = 64;
constexpr std::size_t faults_shown = 5;
constexpr int most_faults_in_a_row = 5;

// The runs of one workflow on one commit.
using Commit = std::vector<ScannedRun>;

std::string workflow_key(const WorkflowRun& run) {
  return run.workflow_id != 0 ? std::to_string(run.workflow_id) : "named " + run.workflow;
}

bool was_rerun(const ScannedRun& scanned) { return scanned.run.attempt > 1; }

// A build whose job hung may be reported as cancelled.
bool may_have_failed(const ScannedRun& scanned) {
  return is_failure(scanned.run.conclusion) || scanned.run.conclusion == "cancelled";
}

bool may_be_flaky(const Commit& commit) {
  return std::ranges::any_of(commit, was_rerun) ||
         (commit.size() > 1 && std::ranges::any_of(commit, may_have_failed));
}

bool may_have_jobs(const WorkflowRun& run) {
  return run.attempt > 1 || was_started({.conclusion = run.conclusion});
}

void add(CiCosts& sum, const CiCosts& part) {
  sum.builds += part.builds;
  sum.rerun_builds += part.rerun_builds;
  sum.flaky_builds += part.flaky_builds;
  sum.reruns_until_green += part.reruns_until_green;
  sum.waiting_seconds += part.waiting_seconds;
  sum.compute_seconds += part.compute_seconds;
}

class Scanner {
 public:
  Scanner(ActionsSource& source, const ScanOptions& options) : source_(source), options_(options) {}

  SpooledScan run() {
    list_runs();
    // Requests may run out, so they go first to the commits that can hold a flaky job.
    read_commits(may_be_flaky);
    read_commits(std::not_fn(may_be_flaky));
    options_.progress("Reading builds", listed_, listed_);
    summarise();
    return std::move(scan_);
  }

 private:
  struct Workflow {
    WorkflowCosts named;
    double newest = 0;
    std::map<std::string, FlakyJobTotals> jobs;
  };

  void list_runs() {
    try {
      source_.list_runs(options_.window, [&](const WorkflowRun& run) {
        const std::string key = fmt::format("{}\n{}\n{:020}", workflow_key(run), run.sha, run.id);
        ArchiveWriter writer;
        writer(run);
        if (!runs_.find(key)) ++listed_;
        runs_.put(key, writer.bytes);
        if (scan_.summary.url.empty())
          scan_.summary.url = run.url.substr(0, run.url.rfind("/actions/runs/"));
      });
    } catch (const Error& error) {
      if (listed_ == 0) throw;
      listing_is_whole_ = false;
      note(error);
    }
  }

  void note(const Error& error) {
    const auto* from_github = dynamic_cast<const GitHubError*>(&error);
    const std::scoped_lock lock(mutex_);
    if (asking_ == Asking::stopped) return;
    if (from_github != nullptr &&
        (dynamic_cast<const RateLimited*>(&error) != nullptr || from_github->status() == 401 ||
         ++faults_in_a_row_ >= most_faults_in_a_row)) {
      asking_ = Asking::stopped;
      scan_.faults.insert(scan_.faults.begin(), error);
    } else if (scan_.faults.size() < faults_shown) {
      scan_.faults.push_back(error);
    }
  }

  void read_commits(const std::function<bool(const Commit&)>& is_due) {
    std::vector<Commit> batch;
    std::size_t held = 0;
    Commit commit;
    std::string commit_key;
    const auto close_commit = [&] {
      if (!commit.empty() && is_due(commit)) {
        held += commit.size();
        batch.push_back(std::move(commit));
      }
      commit.clear();
      if (held < runs_a_batch) return;
      read_batch(std::exchange(batch, {}));
      held = 0;
    };
    runs_.each("", [&](std::string_view key, std::string_view bytes) {
      const std::string_view group = key.substr(0, key.rfind('\n'));
      if (group != commit_key) close_commit();
      commit_key = group;
      ArchiveReader{bytes}(commit.emplace_back().run);
    });
    close_commit();
    read_batch(std::move(batch));
  }

  void read_batch(std::vector<Commit> batch) {
    std::vector<ScannedRun*> wanted;
    for (Commit& commit : batch) {
      const bool is_quiet =
          std::ranges::none_of(commit, was_rerun) && std::ranges::none_of(commit, may_have_failed);
      for (ScannedRun& scanned : commit) {
        if (is_quiet || !may_have_jobs(scanned.run)) {
          scanned.history.emplace();
        } else {
          wanted.push_back(&scanned);
        }
      }
    }
    parallel_for(wanted.size(), options_.requests_at_once,
                 [&](std::size_t at) { read_history(*wanted[at]); });
    std::vector<CommitFindings> findings(batch.size());
    parallel_for(batch.size(), options_.requests_at_once,
                 [&](std::size_t at) { findings[at] = examine(batch[at]); });
    for (std::size_t at = 0; at < batch.size(); ++at) keep(findings[at], batch[at].back().run);
    options_.progress("Reading builds", scan_.summary.stats.builds, listed_);
  }

  void read_history(ScannedRun& scanned) {
    try {
      scanned.history = source_.history(scanned.run, asking_);
      faults_in_a_row_ = 0;
    } catch (const Error& error) {
      note(error);
    }
    if (!scanned.history) ++unread_builds_;
    if (scanned.history) unexplained_jobs_ += scanned.history->unexplained;
  }

  CommitFindings examine(const Commit& commit) {
    CommitFindings findings = commit_findings(commit);
    // A job may have passed in the run that could not be read.
    if (std::ranges::any_of(commit, [](const ScannedRun& it) { return !it.history; })) {
      std::erase_if(findings.jobs, [](const JobFinding& it) { return !it.job.is_flaky(); });
    }
    FetchedZips zips;
    for (JobFinding& finding : findings.jobs) {
      if (!options_.all_logs && finding.job.tries.size() == 1) continue;
      read_log(finding.job, finding.failures.front(), zips);
      // The last failure is the likeliest to have kept its log.
      if (finding.job.log == LogState::expired && finding.failures.size() > 1) {
        read_log(finding.job, finding.failures.back(), zips);
      }
    }
    return findings;
  }

  void read_log(FailedJob& job, const WorkflowJob& failure, FetchedZips& zips) {
    try {
      const Asking asking = logs_refused_ ? Asking::stopped : asking_.load();
      const std::optional<LogExcerpt> log = source_.log(failure, zips, asking);
      faults_in_a_row_ = 0;
      if (!log && asking == Asking::stopped) ++unread_logs_;
      if (!log) return;
      job.log = log->expired ? LogState::expired : LogState::kept;
      if (log->expired) return;
      job.excerpt = with_annotation(log->text, failure);
      job.failed_job_id = failure.id;
      job.failed_step = failure.failed_step;
    } catch (const Error& error) {
      ++unread_logs_;
      const auto* from_github = dynamic_cast<const GitHubError*>(&error);
      if (from_github == nullptr || !from_github->refused()) job.log = LogState::unreadable;
      // Without a token, GitHub lists a public repository's jobs but refuses all of its logs.
      const bool is_forbidden = from_github != nullptr && from_github->status() == 403;
      if (!is_forbidden || !logs_refused_.exchange(true)) note(error);
    }
  }

  void keep(const CommitFindings& findings, const WorkflowRun& last) {
    Workflow& workflow = workflows_[workflow_key(last)];
    if (last.created >= workflow.newest) {
      workflow.newest = last.created;
      workflow.named.workflow = last.workflow;
    }
    add(workflow.named.costs, findings.costs);
    add(scan_.summary.stats, findings.costs);
    for (const Build& build : findings.builds) {
      scan_.lists.put(fmt::format("builds {} {:020}", iso_time(build.created), build.id),
                      dump_json(build));
    }
    for (const auto& [job, failures] : findings.jobs) {
      const std::string key = fmt::format("{} {} {:020}", job.is_flaky() ? "flaky" : "failed",
                                          iso_time(failures.front().started), failures.front().id);
      scan_.lists.put(key, dump_json(job));
      ++(job.is_flaky() ? scan_.flaky_jobs : scan_.failed_jobs);
      if (!job.is_flaky()) continue;
      if (job.log == LogState::expired) ++scan_.expired_logs;
      FlakyJobTotals& totals = workflow.jobs[job.job];
      ++totals.commits;
      totals.reruns += job.reruns;
      totals.waiting_seconds += job.waiting_seconds;
      totals.compute_seconds += job.compute_seconds;
    }
  }

  void summarise() {
    ScanSummary& summary = scan_.summary;
    summary.repository = source_.repository();
    summary.since = options_.window.since;
    summary.until = options_.window.until;
    for (auto& [key, workflow] : workflows_) {
      summary.workflows.push_back(workflow.named);
      for (auto& [name, totals] : workflow.jobs) {
        totals.workflow = workflow.named.workflow;
        totals.job = name;
        summary.jobs.push_back(totals);
      }
    }
    std::ranges::stable_sort(summary.workflows, std::greater{}, [](const WorkflowCosts& it) {
      return std::pair(it.costs.waiting_seconds, it.costs.builds);
    });
    std::ranges::stable_sort(summary.jobs, std::greater{}, &FlakyJobTotals::waiting_seconds);
    std::vector<std::string> missing;
    if (!listing_is_whole_) missing.emplace_back("part of the list of builds");
    if (unread_builds_ > 0) missing.push_back("the jobs of " + counted(unread_builds_, "build"));
    if (unread_logs_ > 0) missing.push_back(counted(unread_logs_, "log"));
    if (unexplained_jobs_ > 0) {
      missing.push_back("the annotations of " + counted(unexplained_jobs_, "cancelled job"));
      if (asking_ == Asking::allowed) {
        scan_.faults.push_back(Error("GitHub refuses annotations, which tell whether a job hung",
                                     {"give the token the permission `checks: read`"}));
      }
    }
    if (missing.empty()) return;
    summary.partial = "it lacks " + join(missing, " and ");
    if (!scan_.faults.empty()) summary.partial += fmt::format(": {}", scan_.faults.front().what());
  }

  ActionsSource& source_;
  const ScanOptions& options_;
  SpooledScan scan_;
  DiskMap runs_;
  std::map<std::string, Workflow> workflows_;
  std::size_t listed_ = 0;
  bool listing_is_whole_ = true;
  std::mutex mutex_;
  std::atomic<Asking> asking_ = Asking::allowed;
  std::atomic<bool> logs_refused_ = false;
  std::atomic<int> faults_in_a_row_ = 0;
  std::atomic<std::size_t> unread_builds_ = 0;
  std::atomic<std::size_t> unread_logs_ = 0;
  std::atomic<std::size_t> unexplained_jobs_ = 0;
};

}  // namespace

SpooledScan scan_actions(ActionsSource& source, const ScanOptions& options) {
  return Scanner(source, options).run();
}

void stream_scan(const SpooledScan& scan, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t piece_bytes = 1 << 16;
  std::string piece = pretty_json(Json(scan.summary));
  piece = std::string(trim(piece.substr(0, piece.rfind('}'))));
  for (const char* list : {"flaky", "failed", "builds"}) {
    piece += fmt::format(",\n  \"{}\": [", list);
    bool is_empty = true;
    scan.lists.each(list, [&](std::string_view, std::string_view item) {
      piece += std::exchange(is_empty, false) ? "\n    " : ",\n    ";
      piece += item;
      if (piece.size() >= piece_bytes) write(std::exchange(piece, {}));
    });
    piece += is_empty ? "]" : "\n  ]";
  }
  write(piece + "\n}\n");
}

}  // namespace assay::flaky
