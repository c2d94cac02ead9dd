#include "classifiers/knn/vector_model.h"

#include <algorithm>
#include <atomic>

#include "support/numerics/dual_logistic.h"
#include "support/numerics/logistic.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t most_labels_at_once = 256;
constexpr double at_once_tolerance = 1e-4;
constexpr double constant_feature = 2;
constexpr double trial_tolerance = 0.05;
constexpr double final_tolerance = 0.01;
constexpr std::size_t max_weights = 20'000'000;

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

VectorModel fit_each_label(const VectorProblem& problem, const std::vector<Numbers>& cases) {
  SparseRows by_label{.columns = problem.columns, .rows = std::vector<SparseVector>(cases.size())};
  VectorModel model{.intercepts = std::vector<float>(cases.size())};
  std::atomic<std::size_t> unconverged = 0;
  parallel_for(cases.size(), problem.threads, [&](std::size_t label) {
    DualLogistic regression = pose(problem, label, cases[label]);
    if (!regression.solve(problem.c, final_tolerance)) ++unconverged;
    by_label.rows[label] = regression.weights();
    keep_largest(by_label.rows[label], max_weights / cases.size());
    model.intercepts[label] = static_cast<float>(regression.intercept());
  });
  model.unconverged = unconverged;
  model.weights = transpose(by_label);
  return model;
}

HeldOutLogits hold_out_by_label(const VectorProblem& problem, const std::vector<Numbers>& cases,
                                const HoldOut& hold_out) {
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

VectorFit fit_at_once(const VectorProblem& problem, const HoldOut& hold_out) {
  const LogisticProblem whole{.rows = problem.vectors,
                              .classes = problem.labels,
                              .columns = problem.columns,
                              .class_count = problem.label_count};
  const LogisticOptions options{problem.c, at_once_tolerance, problem.threads};
  VectorFit fit{.held_out = HeldOutLogits(hold_out.cases.size())};
  for (const Numbers& held : held_by_fold(hold_out)) {
    // From nothing: a start that had seen these cases would be left knowing them.
    const LogisticModel model = fit_logistic(
        without_fold(whole, hold_out.folds, hold_out.folds[hold_out.cases[held.front()]]), options);
    for (const std::uint32_t at : held) {
      const std::vector<double> logits = model.logits(problem.vectors[hold_out.cases[at]]);
      for (const std::uint32_t label : problem.shortlists[hold_out.cases[at]]) {
        fit.held_out[at].push_back(logits[label]);
      }
    }
  }
  const LogisticModel model = fit_logistic(whole, options);
  const std::span<const double> intercepts = model.weights[problem.columns];
  fit.model = {.weights = {problem.label_count, std::vector<SparseVector>(problem.columns)},
               .intercepts = {intercepts.begin(), intercepts.end()},
               .unconverged = model.converged ? 0 : problem.label_count};
  for (std::size_t column = 0; column < problem.columns; ++column) {
    for (std::uint32_t label = 0; label < problem.label_count; ++label) {
      fit.model.weights.rows[column].push_back(
          {label, static_cast<float>(model.weights[column][label])});
    }
  }
  return fit;
}

}  // namespace

std::vector<double> VectorModel::logits(RowView vector, const Numbers& shortlist) const {
  std::vector<float> all = intercepts;
  vector.for_each(
      [&](std::size_t column, float value) { add_scaled(all, value, weights[column]); });
  std::vector<double> wanted;
  for (const std::uint32_t label : shortlist) wanted.push_back(all[label]);
  return wanted;
}

VectorFit fit_vector_model(const VectorProblem& problem, const HoldOut& hold_out) {
  const bool is_dense = !problem.vectors.front().dense().empty();
  if (is_dense && problem.label_count <= most_labels_at_once) return fit_at_once(problem, hold_out);
  const std::vector<Numbers> cases = cases_to_learn_from(problem);
  return {fit_each_label(problem, cases), hold_out_by_label(problem, cases, hold_out)};
}

}  // namespace assay
