#include "flaky/jobs/digest/known_flakes.h"

#include <algorithm>

namespace assay::flaky {

std::size_t KnownFlakes::matches() const {
  return std::ranges::count_if(failures,
                               [](const FlakeMatch& match) { return match.flake.has_value(); });
}

KnownFlakes known_flakes(const Scan& scan, const std::vector<NewFailure>& failures) {
  Flakes flakes;
  for (const FailedJob& job : scan.flaky) flakes.push_back(&job);
  std::ranges::stable_sort(flakes, {}, [](const FailedJob* job) { return failure_time(*job); });
  const std::vector<LikeFailures> groups = like_failures(flakes);
  std::vector<FailureSignature> stayed_red;
  for (const FailedJob& job : scan.failed) {
    if (job.tries.size() > 1 && has_log(job)) stayed_red.push_back(signature_of(job.excerpt));
  }

  KnownFlakes known{scan.summary, {}};
  for (const NewFailure& failure : failures) {
    FlakeMatch& match = known.failures.emplace_back();
    match.failure = failure;
    match.flakes_of_job = std::ranges::count_if(scan.flaky, [&](const FailedJob& job) {
      return job.job == failure.job &&
             (failure.workflow.empty() || job.workflow == failure.workflow);
    });
    const FailureSignature signature = signature_of(failure.excerpt.value_or(""));
    match.names_an_error = signature.names_an_error;
    const auto is_like = [&](const FailureSignature& other) {
      return signature.names_an_error && other.names_an_error && are_alike(signature, other);
    };
    const auto like = std::ranges::find_if(groups, is_like, &LikeFailures::signature);
    if (like == groups.end()) continue;
    match.flake = described(*like, like->flakes);
    match.stayed_red = std::ranges::count_if(stayed_red, is_like);
  }
  return known;
}

}  // namespace assay::flaky
