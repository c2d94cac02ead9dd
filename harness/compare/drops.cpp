#include "harness/compare/drops.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/compare/regression.h"
#include "harness/metrics/proportion.h"

namespace assay {
namespace {

using Chain = std::span<const RunPoint* const>;

// Of alpha. The rest tests the newest run against the reference, which sees steps and slides alike;
// the steps add only a fall from a level that was gained since.
constexpr double share_for_steps = 0.2;

Pairing pair_digests(const OutcomeDigest& a, const OutcomeDigest& b) {
  return pair_runs(run_of(a), run_of(b));
}

// Turned so that more is better.
double merit_of(const RunPoint& point, const std::string& label) {
  return label.empty() ? point.values.merit() : level_of(point, label);
}

// As if the runs were on separate samples, which overstates the noise of runs on one.
double unpaired_error(const RunPoint& a, const RunPoint& b) {
  return std::hypot(a.values.leading().value - a.values.leading().low,
                    b.values.leading().high - b.values.leading().value) /
         z_95;
}

// The gate's finding, if it would fail b against a: accuracy, else the clearest label.
std::optional<RegressionTest> worse(const RunPoint& a, const RunPoint& b, double alpha) {
  if (!can_be_paired(a, b)) {
    const double difference = b.values.merit() - a.values.merit();
    const Figure& figure = b.values.leader();
    const double p_value = std::erfc(-difference / unpaired_error(a, b) / std::numbers::sqrt2) / 2;
    if (difference < 0 && p_value <= alpha / 2)
      return RegressionTest{.difference = figure.merit(difference),
                            .p_value = p_value,
                            .failed = true,
                            .figure = &figure};
    return std::nullopt;
  }
  return clearest_regression(pair_digests(*a.digest, *b.digest), alpha);
}

bool answer_alike(const RunPoint& a, const RunPoint& b) {
  return can_be_paired(a, b) && a.digest->repeats == b.digest->repeats &&
         a.digest->right == b.digest->right && a.digest->answers == b.digest->answers;
}

double halfway(const RunPoint& a, const RunPoint& b, const std::string& label) {
  return (merit_of(a, label) + merit_of(b, label)) / 2;
}

// A step is undone by a run that wins back over half of it and cannot be told from the run before.
void follow_up(Chain chain, double alpha, Drop& step) {
  const RunPoint& before = *chain[step.from];
  const double middle = halfway(before, *chain[step.to], step.label);
  for (std::size_t at = step.to + 1; at < chain.size(); ++at) {
    if (merit_of(*chain[at], step.label) > middle && !worse(before, *chain[at], alpha)) {
      step.recovered = at;
      return;
    }
  }
  step.standing = worse(before, *chain.back(), alpha).has_value();
}

// A run in which no outcome changes cannot raise an alarm, so it is no new look.
std::vector<std::size_t> looks_in(Chain chain) {
  std::vector<std::size_t> looks;
  for (std::size_t at = 1; at < chain.size(); ++at) {
    if (!answer_alike(*chain[at - 1], *chain[at])) looks.push_back(at);
  }
  return looks;
}

// Of alpha, for the look of this number from 1. Over any number of looks they add up to under 1.
double share_of_look(std::size_t look) { return 1 / std::sqrt(look) - 1 / std::sqrt(look + 1); }

// A drop that some look found stands for as long as the gate would fail it, though later looks have
// less of alpha.
std::optional<RegressionTest> lasting_loss(Chain chain, double alpha) {
  std::optional<RegressionTest> now = worse(*chain.front(), *chain.back(), alpha);
  const std::vector<std::size_t> looks = now ? looks_in(chain) : std::vector<std::size_t>();
  for (std::size_t look = looks.size(); look > 0; --look) {
    const double share = share_of_look(look) * (look > 1 ? 1 - share_for_steps : 1);
    if (worse(*chain.front(), *chain[looks[look - 1]], alpha * share)) return now;
  }
  return std::nullopt;
}

std::vector<Drop> find_steps(Chain chain, double alpha) {
  std::vector<Drop> steps;
  for (std::size_t look = 0; const std::size_t at : looks_in(chain)) {
    // The first step is also the first test against the reference.
    const double share = ++look > 1 ? share_for_steps : 1;
    const auto test = worse(*chain[at - 1], *chain[at], alpha * share * share_of_look(look));
    if (!test) continue;
    steps.push_back(
        {.label = test->label, .from = at - 1, .began = at, .to = at, .p_value = test->p_value});
    follow_up(chain, alpha, steps.back());
  }
  return steps;
}

// Where one step from the first level to the last fits the chain best, by least squares.
std::size_t best_change_point(Chain chain, const std::string& label) {
  const double middle = halfway(*chain.front(), *chain.back(), label);
  std::size_t best = chain.size() - 1;
  double most = 0;
  double below = 0;
  for (std::size_t at = chain.size() - 1; at > 0; --at) {
    below += middle - merit_of(*chain[at], label);
    if (below > most) {
      most = below;
      best = at;
    }
  }
  return best;
}

Drop locate(Chain chain, const RegressionTest& test, double alpha) {
  Drop drop{.label = test.label,
            .began = best_change_point(chain, test.label),
            .to = chain.size() - 1,
            .p_value = test.p_value,
            .standing = true};
  drop.gradual = !worse(*chain[drop.began - 1], *chain[drop.began], alpha);
  const double reference = merit_of(*chain.front(), test.label);
  while (drop.gradual && merit_of(*chain[drop.began - 1], test.label) < reference) --drop.began;
  return drop;
}

}  // namespace

double level_of(const RunPoint& point, const std::string& label) {
  if (label.empty()) return point.values.leading().value;
  const auto found = point.recalls.find(label);
  return found == point.recalls.end() ? 0 : found->second;
}

bool can_be_paired(const RunPoint& a, const RunPoint& b) {
  return a.digest && b.digest && a.digest->cases == b.digest->cases &&
         a.digest->labels == b.digest->labels && a.digest->scheme.kind == b.digest->scheme.kind;
}

std::vector<Drop> find_drops(Chain chain, double alpha) {
  if (chain.size() < 2) return {};
  std::vector<Drop> drops = find_steps(chain, alpha);
  const auto overall = lasting_loss(chain, alpha);
  if (!overall) return drops;
  const Drop drop = locate(chain, *overall, alpha);
  if (const auto known = std::ranges::find(drops, drop.began, &Drop::began); known != drops.end()) {
    if (!known->standing) *known = drop;
  } else if (!drop.gradual || std::ranges::none_of(drops, &Drop::standing)) {
    drops.insert(std::ranges::upper_bound(drops, drop.began, {}, &Drop::began), drop);
  }
  return drops;
}

double share_of_newest_look(Chain chain) {
  return share_of_look(std::max<std::size_t>(looks_in(chain).size(), 1));
}

double drop_that_could_be_missed(Chain chain, double alpha) {
  const RunPoint& a = *chain.front();
  const RunPoint& b = *chain.back();
  alpha *= share_of_newest_look(chain) * (1 - share_for_steps);
  if (!can_be_paired(a, b)) return std::min(1.0, errors_to_find(alpha) * unpaired_error(a, b));
  return drop_that_could_be_missed(pair_digests(*a.digest, *b.digest).leading(), alpha);
}

}  // namespace assay
