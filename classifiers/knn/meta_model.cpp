#include "classifiers/knn/meta_model.h"

#include <algorithm>
#include <utility>

#include "support/hash.h"
#include "support/numerics/logistic.h"
#include "support/numerics/softmax.h"

namespace assay {
namespace {

constexpr std::uint32_t meta_folds = 3;
constexpr double weight_penalty = 4;
constexpr double temperature_penalty = 4;
constexpr double tolerance = 1e-4;
constexpr double familiar_strength = 0.6;  // Of a sign, that makes any text familiar.

// The similarity to the nearest neighbour that all but 1% of held-out cases reach, within bounds
// that keep a corpus of near copies, or a tiny one, from setting an absurd standard.
double find_familiar_similarity(std::span<const Evidence> evidence, const Source& source) {
  const auto stretched = [&](double share) {
    return source.unrelated + share * (1 - source.unrelated);
  };
  const double least = stretched(source.with_local_fit ? 0.2 : 0.1);
  const double most = stretched(source.with_local_fit ? 0.5 : 0.3);
  if (evidence.empty()) return (least + most) / 2;
  std::vector<double> nearest;
  for (const Evidence& one : evidence) {
    const Matches& neighbours = one.lookups.front().neighbours;
    nearest.push_back(neighbours.empty() ? 0 : neighbours.front().similarity);
  }
  std::ranges::sort(nearest);
  return std::clamp(nearest[nearest.size() / 100], least, most);
}

// scikit-learn's "balanced": the labels weigh the same, and the cases 1 on average.
double balancing_weight(const TrainingSet& training, std::uint32_t label) {
  return static_cast<double>(training.size()) /
         static_cast<double>(training.label_names.size() * training.label_sizes[label]);
}

}  // namespace

MetaModel fit_meta_model(const TrainingSet& training, const HoldOut& hold_out,
                         std::span<const Evidence> evidence, const MetaFeatures& features) {
  const std::vector<double> prior = prior_weights(features.sources);
  std::vector<Choice> choices;
  for (std::size_t at = 0; at < evidence.size(); ++at) {
    const Numbers& shortlist = evidence[at].shortlist;
    const std::uint32_t label = training.labels[hold_out.cases[at]];
    const auto right = std::ranges::find(shortlist, label);
    choices.push_back(
        {.options = describe_options(training, evidence[at], features.sources, features.k),
         .right = static_cast<std::size_t>(right - shortlist.begin()),
         .weight = features.balanced ? balancing_weight(training, label) : 1});
  }
  const auto fold_of = [&](std::size_t at) {
    return mix(training.groups[hold_out.cases[at]]) % meta_folds;
  };
  const auto fit_without = [&](std::uint32_t fold) {
    std::vector<const Choice*> seen;
    for (std::size_t at = 0; at < choices.size(); ++at) {
      if (fold_of(at) != fold) seen.push_back(&choices[at]);
    }
    return fit_choices(seen, {.prior = prior, .penalty = weight_penalty, .tolerance = tolerance});
  };

  // The meta-model is the mean of the folds' models, each of which is tried on the fold it left
  // out.
  MetaModel meta_model{
      .features = features,
      .weights = std::vector<double>(prior.size()),
      .familiar_similarity = find_familiar_similarity(evidence, features.sources.front())};
  std::vector<LogitOutcome> outcomes;
  for (std::uint32_t fold = 0; fold < meta_folds; ++fold) {
    const std::vector<double> weights = fit_without(fold);
    for (std::size_t at = 0; at < weights.size(); ++at) {
      meta_model.weights[at] += weights[at] / meta_folds;
    }
    for (std::size_t at = 0; at < choices.size(); ++at) {
      if (fold_of(at) != fold) continue;
      outcomes.push_back(
          {option_logits(choices[at].options, weights), choices[at].right, choices[at].weight});
    }
  }
  if (outcomes.empty()) return meta_model;
  meta_model.temperature = fit_temperature(outcomes, temperature_penalty);
  meta_model.log_loss =
      total_log_loss(outcomes, meta_model.temperature) / static_cast<double>(outcomes.size());
  return meta_model;
}

double familiarity(const MetaModel& meta_model, const Evidence& evidence) {
  const Matches& neighbours = evidence.lookups.front().neighbours;
  const double unrelated = meta_model.features.sources.front().unrelated;
  double ratio = 0;
  if (!neighbours.empty() && neighbours.front().similarity > unrelated) {
    ratio =
        (neighbours.front().similarity - unrelated) / (meta_model.familiar_similarity - unrelated);
  }
  for (const SignMatch& match : evidence.signs) {
    ratio = std::max(ratio, strength(match) / familiar_strength);
  }
  return std::min(ratio * ratio, 1.0);
}

std::vector<double> label_probabilities(const MetaModel& meta_model, const TrainingSet& training,
                                        const Evidence& evidence) {
  std::vector<double> options = option_logits(
      describe_options(training, evidence, meta_model.features.sources, meta_model.features.k),
      meta_model.weights);
  for (double& logit : options) logit /= meta_model.temperature;
  softmax(options);

  const std::size_t labels = training.label_names.size();
  const std::size_t others = labels - evidence.shortlist.size();
  std::vector<double> chances(labels,
                              others == 0 ? 0 : options.back() / static_cast<double>(others));
  for (std::size_t option = 0; option < evidence.shortlist.size(); ++option) {
    chances[evidence.shortlist[option]] = options[option];
  }
  const double trust = familiarity(meta_model, evidence);
  for (double& chance : chances)
    chance = trust * chance + (1 - trust) / static_cast<double>(labels);
  return chances;
}

}  // namespace assay
