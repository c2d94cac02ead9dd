#include "classifiers/knn/vector_model.h"

#include <algorithm>
#include <atomic>

#include "support/numerics/dual_logistic.h"
#include "support/numerics/logistic.h"
#include "support/numerics/softmax.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr double c_step = 4;
constexpr double least_c = 0.5;
constexpr double least_gain = 2;  // In summed log loss. Less may well be chance.
constexpr std::size_t most_labels_at_once = 256;
constexpr double at_once_tolerance = 1e-4;
constexpr double constant_feature = 2;
constexpr double trial_tolerance = 0.05;
constexpr double final_tolerance = 0.01;

// By label: its own cases, and those that shortlist it.
std::vector<Numbers> cases_to_learn_from(const VectorProblem& problem) {
  std::vector<Numbers> cases(problem.label_count);
  for (std::uint32_t at = 0; at < problem.labels.size(); ++at) {
    const std::uint32_t own = problem.labels[at];
    cases[own].push_back(at);
    for (const std::uint32_t label : problem.shortlists[at]) {
      if (label != own) cases[label].push_back(at);
    }
  }
  return cases;
}

DualLogistic pose(const VectorProblem& problem, std::size_t label, const Numbers& cases) {
  DualLogistic regression(problem.columns, constant_feature, problem.seed + label);
  for (const std::uint32_t at : cases) {
    regression.add(problem.vectors[at], problem.labels[at] == label);
  }
  return regression;
}

// Where a logit is wanted.
struct Slot {
  std::size_t held = 0;
  std::size_t option = 0;
};

VectorModel fit_each_label(const VectorProblem& problem) {
  const std::vector<Numbers> cases = cases_to_learn_from(problem);
  SparseRows by_label{.columns = problem.columns, .rows = std::vector<SparseVector>(cases.size())};
  VectorModel model{.intercepts = std::vector<float>(cases.size())};
  std::atomic<std::size_t> unconverged = 0;
  parallel_for(cases.size(), problem.threads, [&](std::size_t label) {
    DualLogistic regression = pose(problem, label, cases[label]);
    if (!regression.solve(problem.c, final_tolerance)) ++unconverged;
    by_label.rows[label] = regression.weights();
    keep_largest(by_label.rows[label], most_regression_weights / cases.size());
    model.intercepts[label] = static_cast<float>(regression.intercept());
  });
  model.unconverged = unconverged;
  model.weights = transpose(by_label);
  return model;
}

HeldOutLogits hold_out_by_label(const VectorProblem& problem, const HoldOut& hold_out) {
  const std::vector<Numbers> cases = cases_to_learn_from(problem);
  std::vector<std::vector<Slot>> slots(cases.size());
  HeldOutLogits logits;
  for (std::size_t held = 0; held < hold_out.cases.size(); ++held) {
    const Numbers& shortlist = problem.shortlists[hold_out.cases[held]];
    logits.emplace_back(shortlist.size());
    for (std::size_t option = 0; option < shortlist.size(); ++option) {
      slots[shortlist[option]].push_back({held, option});
    }
  }
  const std::size_t folds = std::ranges::max(hold_out.folds) + 1;
  parallel_for(cases.size() * folds, problem.threads, [&](std::size_t job) {
    const std::size_t label = job / folds;
    const auto is_held = [&](std::uint32_t at) {
      return at < hold_out.folds.size() && hold_out.folds[at] == job % folds;
    };
    std::vector<Slot> wanted = slots[label];
    std::erase_if(wanted, [&](const Slot& slot) { return !is_held(hold_out.cases[slot.held]); });
    if (wanted.empty()) return;
    Numbers seen = cases[label];
    std::erase_if(seen, is_held);
    DualLogistic regression = pose(problem, label, seen);
    regression.solve(problem.c, trial_tolerance);
    for (const auto [held, option] : wanted) {
      logits[held][option] = regression.logit(problem.vectors[hold_out.cases[held]]);
    }
  });
  return logits;
}

bool is_at_once(const VectorProblem& problem) {
  return !problem.vectors.front().dense().empty() && problem.label_count <= most_labels_at_once;
}

LogisticProblem multinomial(const VectorProblem& problem) {
  return {.rows = problem.vectors,
          .classes = problem.labels,
          .columns = problem.columns,
          .class_count = problem.label_count};
}

HeldOutLogits hold_out_at_once(const VectorProblem& problem, const HoldOut& hold_out) {
  HeldOutLogits held_out(hold_out.cases.size());
  const LogisticProblem whole = multinomial(problem);
  for (const Numbers& held : held_by_fold(hold_out)) {
    const std::uint32_t fold = hold_out.folds[hold_out.cases[held.front()]];
    const LogisticModel model = fit_logistic(without_fold(whole, hold_out.folds, fold),
                                             {problem.c, at_once_tolerance, problem.threads});
    for (const std::uint32_t at : held) {
      const std::vector<double> logits = model.logits(problem.vectors[hold_out.cases[at]]);
      for (const std::uint32_t label : problem.shortlists[hold_out.cases[at]]) {
        held_out[at].push_back(logits[label]);
      }
    }
  }
  return held_out;
}

VectorModel fit_at_once(const VectorProblem& problem) {
  const LogisticModel fitted =
      fit_logistic(multinomial(problem), {problem.c, at_once_tolerance, problem.threads});
  const std::span<const double> intercepts = fitted.weights[problem.columns];
  VectorModel model{.weights = {problem.label_count, std::vector<SparseVector>(problem.columns)},
                    .intercepts = {intercepts.begin(), intercepts.end()},
                    .unconverged = fitted.converged ? 0 : problem.label_count};
  for (std::size_t column = 0; column < problem.columns; ++column) {
    for (std::uint32_t label = 0; label < problem.label_count; ++label) {
      model.weights.rows[column].push_back(
          {label, static_cast<float>(fitted.weights[column][label])});
    }
  }
  return model;
}

struct HeldOutTrial {
  HeldOutLogits logits;
  double temperature = 1;  // Over 1, the regression is too sure of cases that it has not seen.
  double loss = 0;         // At that temperature, summed over them.
};

HeldOutTrial try_on_held_out(const VectorProblem& problem, const HoldOut& hold_out) {
  HeldOutTrial trial{is_at_once(problem) ? hold_out_at_once(problem, hold_out)
                                         : hold_out_by_label(problem, hold_out)};
  std::vector<LogitOutcome> outcomes;
  for (std::size_t held = 0; held < trial.logits.size(); ++held) {
    const Numbers& shortlist = problem.shortlists[hold_out.cases[held]];
    const auto right = std::ranges::find(shortlist, problem.labels[hold_out.cases[held]]);
    if (right == shortlist.end()) continue;
    outcomes.push_back({trial.logits[held], static_cast<std::size_t>(right - shortlist.begin())});
  }
  trial.temperature = fit_temperature(outcomes, 1);
  trial.loss = total_log_loss(outcomes, trial.temperature);
  return trial;
}

}  // namespace

VectorFit fit_vector_model(VectorProblem problem, const HoldOut& hold_out, bool may_lower_c) {
  HeldOutTrial best = try_on_held_out(problem, hold_out);
  while (may_lower_c && best.temperature > 1 && problem.c > least_c) {
    problem.c /= c_step;
    HeldOutTrial next = try_on_held_out(problem, hold_out);
    if (next.loss > best.loss - least_gain) {
      problem.c *= c_step;
      break;
    }
    best = std::move(next);
  }
  return {is_at_once(problem) ? fit_at_once(problem) : fit_each_label(problem),
          std::move(best.logits), problem.c};
}

}  // namespace assay
