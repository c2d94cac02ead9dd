#include "flaky/github/hung_jobs.h"

#include <map>
#include <tuple>

namespace assay::flaky {
namespace {

// The shortest limit is a minute, and GitHub's clocks are not exact.
constexpr double shortest_hang_seconds = 50;

}  // namespace

bool tells_of_time_limit(std::string_view message) {
  return message.find("exceeded the maximum execution time") != message.npos &&
         message.find("awaiting a runner") == message.npos;
}

void mark_hung_jobs(RunHistory& history, const FindAnnotation& find) {
  // A partial rerun lists a job again under a new id, which need not have the annotation.
  std::map<std::tuple<std::string, double, double>, const WorkflowJob*> originals;
  const auto key_of = [](const WorkflowJob& job) {
    return std::tuple(job.name, job.started, job.completed);
  };
  for (const WorkflowJob& job : history.jobs) {
    const WorkflowJob*& original = originals[key_of(job)];
    if (original == nullptr || job.attempt < original->attempt) original = &job;
  }
  const auto is_copy = [&](const WorkflowJob& job) {
    return job.started > 0 && originals.at(key_of(job))->attempt < job.attempt;
  };
  for (WorkflowJob& job : history.jobs) {
    const bool is_brief = job.started > 0 && job.completed - job.started < shortest_hang_seconds;
    if (job.conclusion != "cancelled" || is_brief || is_copy(job)) continue;
    const std::optional<std::string> annotation = find(job);
    if (!annotation) ++history.unexplained;
    job.annotation = annotation.value_or("");
  }
  for (WorkflowJob& job : history.jobs) {
    if (is_copy(job)) job.annotation = originals.at(key_of(job))->annotation;
    if (!job.annotation.empty()) job.conclusion = "timed_out";
  }
}

std::string with_annotation(std::string excerpt, const WorkflowJob& job) {
  if (job.annotation.empty() || tells_of_time_limit(excerpt)) return excerpt;
  if (!excerpt.empty() && !excerpt.ends_with('\n')) excerpt += '\n';
  return excerpt + "##[error]" + job.annotation + '\n';
}

}  // namespace assay::flaky
