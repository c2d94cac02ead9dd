#include "classifiers/linear/cross_validation.h"

#include "support/parallel.h"

namespace assay {
namespace {

// Folds are held out until there are this many cases, which is plenty to choose one number by.
constexpr std::size_t enough_held_out = 1000;

constexpr double first_c = 16;
constexpr double c_factor = 4;
constexpr double least_c = 0.25;
constexpr double most_c = 256;

std::vector<LogitOutcome> held_out_outcomes(const LogisticProblem& problem, const HoldOut& hold_out,
                                            double c, std::size_t threads) {
  std::vector<Numbers> folds;
  for (std::size_t cases = 0; Numbers& held : held_by_fold(hold_out)) {
    if (cases >= enough_held_out) break;
    cases += folds.emplace_back(std::move(held)).size();
  }
  std::vector<LogitOutcome> outcomes(hold_out.cases.size());
  parallel_for(folds.size(), threads, [&](std::size_t at) {
    const std::uint32_t fold = hold_out.folds[hold_out.cases[folds[at].front()]];
    const LogisticModel model = fit_logistic(without_fold(problem, hold_out.folds, fold),
                                             {c, usual_tolerance, folds.size() > 1 ? 1 : threads});
    for (const std::uint32_t held : folds[at]) {
      const std::uint32_t row = hold_out.cases[held];
      outcomes[held] = {model.logits(problem.rows[row]), problem.classes[row],
                        problem.weights.empty() ? 1 : problem.weights[row]};
    }
  });
  std::erase_if(outcomes, [](const LogitOutcome& outcome) { return outcome.logits.empty(); });
  return outcomes;
}

}  // namespace

Validated cross_validate(const LogisticProblem& problem, const HoldOut& hold_out,
                         std::optional<double> given, std::size_t threads) {
  if (hold_out.cases.empty()) return {};
  const auto trial = [&](double c) {
    return Validated{c, held_out_outcomes(problem, hold_out, c, threads)};
  };
  if (given) return trial(*given);
  Validated best = trial(first_c);
  // Uphill in C for as long as the loss falls, else downhill.
  for (const double factor : {c_factor, 1 / c_factor}) {
    while (best.c * factor >= least_c && best.c * factor <= most_c) {
      Validated next = trial(best.c * factor);
      if (total_log_loss(next.outcomes) >= total_log_loss(best.outcomes)) break;
      best = std::move(next);
    }
    if (best.c != first_c) break;
  }
  return best;
}

}  // namespace assay
