#include "flaky/jobs/roll_ups.h"

#include <re2/re2.h>

#include <algorithm>

#include "flaky/github/github_source.h"

namespace assay::flaky {
namespace {

constexpr double brief_seconds = 30;
constexpr double named_roll_up_seconds = 180;  // It may check out the code first.

bool is_named_as_a_roll_up(const std::string& name) {
  static const RE2 roll_up(
      R"((?i)(^|[^a-z])(roll.?up|alls?.?(green|good|done|checks|jobs)|gate(keeper)?|required|)"
      R"(conclusion|results?|status|summary|success(ful)?|pass(ed)?|ok|complete|done|final)($|[^a-z]))");
  // What stands in brackets are the values of a matrix.
  return RE2::PartialMatch(name.substr(0, name.find('(')), roll_up);
}

}  // namespace

bool only_passes_on_a_failure(const WorkflowJob& job, std::span<const WorkflowJob> jobs,
                              double longest_seconds) {
  if (job.conclusion != "failure" || job.started == 0) return false;
  const auto is_beside = [&](const WorkflowJob& other) {
    return other.id != job.id && other.attempt == job.attempt && was_started(other);
  };
  const auto has_ended = [&](const WorkflowJob& other) {
    return other.completed > 0 && other.completed <= job.started;
  };
  const bool follows_trouble = std::ranges::any_of(jobs, [&](const WorkflowJob& other) {
    return is_beside(other) && has_ended(other) &&
           (is_failure(other.conclusion) || other.conclusion == "cancelled");
  });
  if (!follows_trouble) return false;
  if (is_named_as_a_roll_up(job.name)) return longest_seconds <= named_roll_up_seconds;
  // Other brief jobs, such as a notice, may end a build beside it.
  const bool is_last = std::ranges::all_of(jobs, [&](const WorkflowJob& other) {
    return !is_beside(other) || has_ended(other) ||
           (other.completed > 0 && other.completed - other.started <= brief_seconds);
  });
  return is_last && longest_seconds <= brief_seconds;
}

}  // namespace assay::flaky
