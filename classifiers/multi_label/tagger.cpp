#include "classifiers/multi_label/tagger.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "classifiers/multi_label/choose_c.h"
#include "classifiers/multi_label/thresholds.h"
#include "classifiers/set_verdict.h"
#include "corpus/label_sets.h"
#include "support/numerics/choices.h"
#include "support/numerics/softmax.h"
#include "support/parallel.h"
#include "support/random.h"

namespace assay {
namespace {

// A pair of a case and a label has these features, and then four for each view.
enum SharedFeature : std::uint8_t { constant_term, frequency_term, first_of_views };
enum ViewFeature : std::uint8_t {
  logit_term,
  rare_logit_term,
  name_term,
  vote_term,
  features_a_view
};

constexpr double shared_penalty = 10;
constexpr double own_penalty = 10;
constexpr double name_scale = 5;

std::size_t feature_at(std::size_t view, ViewFeature feature) {
  return first_of_views + view * features_a_view + feature;
}

struct LabelFit {
  std::vector<OneLabelFit> by_view;
  double log_odds = 0;
  std::vector<Choice> pairs;    // The second option is that the case has the label.
  std::vector<double> weights;  // Of their features.

  // A penalty squeezes a rare label's logits more than a common one's.
  double rarity() const { return -log_odds / 5; }
};

// Most pairs are plain negatives. A few of those stand for the rest.
void draw_pairs(const TaggerProblem& problem, std::uint32_t label, const Numbers& positives,
                LabelFit& fit) {
  constexpr double plain_negatives = 150;
  const std::size_t count = problem.training.size();
  const std::size_t width = feature_at(problem.views.size(), logit_term);
  std::vector<std::vector<float>> votes(problem.votes.size(), std::vector<float>(count));
  for (std::size_t view = 0; view < votes.size(); ++view)
    add_scaled(votes[view], 1, problem.votes[view][label]);
  std::vector<std::vector<float>> names;
  for (const VectorView& view : problem.views) {
    if (std::vector<float>& name = names.emplace_back(view.columns); !view.labels.empty())
      view.labels[label].add_to(name, name_scale);
  }
  Random random(problem.seed, label);
  for (std::uint32_t at = 0; at < count; ++at) {
    const bool is_present = std::ranges::binary_search(positives, at);
    double kept = is_present ? 1 : plain_negatives / static_cast<double>(count);
    for (const OneLabelFit& view : fit.by_view)
      kept = std::max(kept, 20 * sigmoid(view.held_out[at]));
    if (random.uniform() >= kept) continue;
    Choice& pair = fit.pairs.emplace_back(Choice{
        {width, std::vector<double>(2 * width)}, is_present ? 1U : 0U, 1 / std::min(kept, 1.0)});
    const std::span<double> features = std::span(pair.options.values).subspan(width);
    features[constant_term] = 1;
    features[frequency_term] = fit.log_odds;
    for (std::size_t view = 0; view < fit.by_view.size(); ++view) {
      const double evidence = fit.by_view[view].held_out[at] - fit.log_odds;
      features[feature_at(view, logit_term)] = evidence;
      features[feature_at(view, rare_logit_term)] = evidence * fit.rarity();
      features[feature_at(view, name_term)] = problem.views[view].cases[at].dot(names[view]);
      features[feature_at(view, vote_term)] = votes.empty() ? 0 : votes[view][at];
    }
  }
}

LabelFit fit_label(const TaggerProblem& problem, std::uint32_t label, const Numbers& positives,
                   const Numbers& folds, std::span<const double> cs) {
  const auto present = static_cast<double>(positives.size());
  LabelFit fit{.log_odds =
                   std::log((present + 1) / (static_cast<double>(folds.size()) - present + 1))};
  for (const VectorView& view : problem.views) {
    fit.by_view.push_back(
        fit_one_label(view, positives, folds, cs[fit.by_view.size()], problem.seed + label));
    keep_largest(fit.by_view.back().weights,
                 most_regression_weights / problem.members.names.size());
  }
  // With one fold there is nothing to hold out.
  if (std::ranges::min(folds) != std::ranges::max(folds))
    draw_pairs(problem, label, positives, fit);
  for (OneLabelFit& view : fit.by_view) view.held_out = std::vector<float>();
  return fit;
}

// The weights of the logit and of the name go into the label's own.
VectorModel folded_regressions(const TaggerProblem& problem, std::size_t view,
                               std::span<LabelFit> fits) {
  const VectorView& vectors = problem.views[view];
  SparseRows by_label{.columns = vectors.columns};
  VectorModel model;
  std::vector<float> weights(vectors.columns);
  for (std::size_t label = 0; label < fits.size(); ++label) {
    LabelFit& fit = fits[label];
    OneLabelFit& own = fit.by_view[view];
    const double scale = fit.weights[feature_at(view, logit_term)] +
                         fit.weights[feature_at(view, rare_logit_term)] * fit.rarity();
    add_scaled(weights, static_cast<float>(scale), std::exchange(own.weights, {}));
    if (!vectors.labels.empty())
      vectors.labels[label].add_to(
          weights, static_cast<float>(name_scale * fit.weights[feature_at(view, name_term)]));
    SparseVector& row = by_label.rows.emplace_back();
    for (std::uint32_t column = 0; column < weights.size(); ++column) {
      if (weights[column] != 0) row.push_back({column, std::exchange(weights[column], 0)});
    }
    const double rest =
        view == 0 ? fit.weights[constant_term] + fit.weights[frequency_term] * fit.log_odds : 0;
    model.intercepts.push_back(static_cast<float>(scale * (own.intercept - fit.log_odds) + rest));
    model.unconverged += own.converged ? 0 : 1;
  }
  model.weights = transpose(by_label);
  return model;
}

}  // namespace

SetMembers members_of_sets(const TrainingSet& training) {
  std::set<std::string> names;
  for (const std::string& set : training.label_names) {
    for (std::string& name : members_of(set)) names.insert(std::move(name));
  }
  SetMembers members{{names.begin(), names.end()}};
  for (const std::string& set : training.label_names) {
    Numbers& numbers = members.of_set.emplace_back();
    for (const std::string& name : members_of(set))
      numbers.push_back(std::ranges::lower_bound(members.names, name) - members.names.begin());
  }
  return members;
}

Verdict Tagger::verdict_on(std::span<const RowView> vectors,
                           std::span<const SparseVector> votes) const {
  std::vector<float> logits(names.size());
  for (std::size_t view = 0; view < regressions.size(); ++view) {
    std::ranges::transform(logits, regressions[view].logits(vectors[view]), logits.begin(),
                           std::plus());
    if (votes.empty()) continue;
    for (const auto& [label, share] : votes[view])
      logits[label] += static_cast<float>(vote_weights[view * names.size() + label] * share);
  }
  Probabilities chances;
  for (std::size_t label = 0; label < names.size(); ++label)
    chances.emplace_back(names[label], sigmoid(logits[label]));
  return set_verdict(std::move(chances), thresholds);
}

std::string describe_thresholds(const Tagger& tagger) {
  Json::object_t by_label;
  for (std::size_t label = 0; label < tagger.names.size(); ++label)
    by_label.emplace_back(tagger.names[label], std::round(tagger.thresholds[label] * 1000) / 1000);
  return dump_json(by_label);
}

Tagger train_tagger(const TaggerProblem& problem) {
  const TrainingSet& training = problem.training;
  std::vector<Numbers> positives(problem.members.names.size());
  for (std::uint32_t at = 0; at < training.size(); ++at) {
    for (const std::uint32_t label : problem.members.of_set[training.labels[at]])
      positives[label].push_back(at);
  }
  const Numbers folds = folds_of_sets(training, problem.seed);
  Tagger tagger{.names = problem.members.names};
  for (const VectorView& view : problem.views)
    tagger.cs.push_back(
        problem.c ? *problem.c : choose_c(view, positives, folds, problem.seed, problem.threads));
  std::vector<LabelFit> fits(positives.size());
  parallel_for(fits.size(), problem.threads, [&](std::size_t label) {
    fits[label] = fit_label(problem, label, positives[label], folds, tagger.cs);
  });

  std::vector<Choice> pairs;
  std::vector<std::size_t> starts{0};
  for (LabelFit& fit : fits) {
    std::ranges::move(fit.pairs, std::back_inserter(pairs));
    fit.pairs = std::vector<Choice>();
    starts.push_back(pairs.size());
  }
  std::vector<double> prior(feature_at(problem.views.size(), logit_term));
  prior[frequency_term] = 1;
  for (std::size_t view = 0; view < problem.views.size(); ++view)
    prior[feature_at(view, logit_term)] = 1 / static_cast<double>(problem.views.size());
  const std::vector<double> shared =
      fit_choices(pairs, {.prior = prior, .penalty = shared_penalty, .tolerance = 1e-4});

  for (std::size_t label = 0; label < fits.size(); ++label) {
    const auto own = std::span(pairs).subspan(starts[label], starts[label + 1] - starts[label]);
    fits[label].weights =
        fit_choices(own, {.prior = shared, .penalty = own_penalty, .tolerance = 1e-4});
    std::vector<HeldOutChance> trials;
    for (const Choice& pair : own)
      trials.push_back({sigmoid(option_logits(pair.options, fits[label].weights).back()),
                        pair.right == 1, pair.weight});
    tagger.thresholds.push_back(trials.empty() ? 0.5 : choose_threshold(std::move(trials)));
  }
  for (std::size_t view = 0; view < problem.views.size(); ++view) {
    tagger.regressions.push_back(folded_regressions(problem, view, fits));
    for (const LabelFit& fit : fits)
      tagger.vote_weights.push_back(fit.weights[feature_at(view, vote_term)]);
  }
  return tagger;
}

}  // namespace assay
