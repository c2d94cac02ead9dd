#include "flaky/jobs/digest/flake_groups.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t id_digits = 8;

struct Wording {
  std::string id;
  std::string scope;
  FailureSignature signature;
  Flakes flakes;
};

std::vector<Wording> wordings_of(const Flakes& flakes) {
  std::vector<Wording> wordings;
  std::map<std::string, std::size_t> places;
  for (const FailedJob* job : flakes) {
    FailureSignature signature = signature_of(has_log(*job) ? job->excerpt : "");
    const std::string scope =
        signature.names_an_error ? "" : job->workflow + '\n' + job->job + '\n' + job->failed_step;
    const std::string hash = Sha256().add_field(scope).add_field(signature.key).finish();
    const auto [place, is_new] = places.emplace(hash, wordings.size());
    if (is_new) wordings.push_back({hash.substr(0, id_digits), scope, std::move(signature), {}});
    wordings[place->second].flakes.push_back(job);
  }
  std::ranges::stable_sort(wordings, std::greater{},
                           [](const Wording& wording) { return wording.flakes.size(); });
  return wordings;
}

double covered_seconds(std::vector<std::pair<double, double>> spans) {
  std::ranges::sort(spans);
  double seconds = 0;
  double reached = spans.front().first;
  for (const auto& [start, end] : spans) {
    seconds += std::max(0.0, end - std::max(start, reached));
    reached = std::max(reached, end);
  }
  return seconds;
}

}  // namespace

double failure_time(const FailedJob& job) {
  const auto failure = std::ranges::find_if_not(job.tries, &JobTry::passed);
  return failure == job.tries.end() ? 0 : failure->started;
}

bool has_log(const FailedJob& job) {
  return job.log == LogState::kept && !trim(job.excerpt).empty();
}

std::vector<LikeFailures> like_failures(const Flakes& flakes) {
  std::vector<LikeFailures> groups;
  std::map<std::pair<std::string, std::set<std::string>>, std::vector<std::size_t>> candidates;
  // Each is compared with a group's first wording, so no chain of likenesses joins unlike errors.
  for (Wording& wording : wordings_of(flakes)) {
    std::vector<std::size_t>& near = candidates[{wording.scope, wording.signature.families}];
    const auto like = std::ranges::find_if(
        near, [&](std::size_t at) { return are_alike(groups[at].signature, wording.signature); });
    if (like == near.end()) {
      near.push_back(groups.size());
      groups.push_back({{wording.id}, std::move(wording.signature), std::move(wording.flakes)});
      continue;
    }
    LikeFailures& group = groups[*like];
    group.ids.push_back(wording.id);
    group.flakes.insert(group.flakes.end(), wording.flakes.begin(), wording.flakes.end());
  }
  for (LikeFailures& group : groups) {
    std::ranges::stable_sort(group.flakes, {}, [](const auto* job) { return failure_time(*job); });
  }
  return groups;
}

std::optional<FlakeCause> cause_of(const Flakes& flakes) {
  std::map<std::string, FlakeCause> causes;
  std::size_t diagnosed = 0;
  for (const FailedJob* job : flakes) {
    const std::optional<Diagnosis>& diagnosis = job->diagnosis;
    if (!diagnosis || diagnosis->label.empty()) continue;
    FlakeCause& cause = causes[diagnosis->label];
    cause.example = job;
    cause.diagnosis = *diagnosis;
    ++cause.agreeing;
    ++diagnosed;
  }
  if (causes.empty()) return std::nullopt;
  FlakeCause best = std::ranges::max_element(causes, {}, [](const auto& entry) {
                      return std::pair(entry.first != "unknown", entry.second.agreeing);
                    })->second;
  best.diagnosed = diagnosed;
  return best;
}

FlakeCost cost_of(const Flakes& flakes) {
  FlakeCost cost{.failures = flakes.size()};
  std::map<std::tuple<std::int64_t, std::string, std::string>,
           std::vector<std::pair<double, double>>>
      builds;
  for (const FailedJob* job : flakes) {
    const double start = job->tries.empty() ? 0 : job->tries.front().started;
    builds[{job->workflow_id, job->workflow, job->sha}].emplace_back(start,
                                                                     start + job->waiting_seconds);
    cost.reruns += static_cast<std::size_t>(std::max(job->reruns, 0));
    if (job->reruns == 1) ++cost.green_at_first_rerun;
    cost.compute_seconds += job->compute_seconds;
  }
  cost.builds = builds.size();
  for (const auto& [build, spans] : builds) cost.waiting_seconds += covered_seconds(spans);
  return cost;
}

}  // namespace assay::flaky
