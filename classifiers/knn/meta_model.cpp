#include "classifiers/knn/meta_model.h"

#include <algorithm>
#include <utility>

#include "support/numerics/choices.h"
#include "support/numerics/softmax.h"

namespace assay {
namespace {

constexpr double weight_penalty = 40;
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

}  // namespace

MetaModel fit_meta_model(const TrainingSet& training, const HoldOut& hold_out,
                         std::span<const Evidence> evidence, const MetaFeatures& features) {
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
  MetaModel meta_model{
      .features = features,
      .weights = prior_weights(features.sources),
      .familiar_similarity = find_familiar_similarity(evidence, features.sources.front())};
  // The regressions have learnt how common each label is, which the first feature can take back.
  if (features.balanced && features.sources.front().with_vector) {
    meta_model.weights.front() = -prior_vector_weight;
  }
  if (choices.empty()) return meta_model;
  const auto outcomes = [&] {
    std::vector<LogitOutcome> all;
    for (const Choice& choice : choices) {
      all.push_back(
          {option_logits(choice.options, meta_model.weights), choice.right, choice.weight});
    }
    return all;
  };
  // A few cases can tell how sure to be. It takes many to tell which feature deserves more say.
  const double temperature = fit_temperature(outcomes(), temperature_penalty);
  for (double& weight : meta_model.weights) weight /= temperature;
  meta_model.weights = fit_choices(choices, {.prior = meta_model.weights,
                                             .penalty = weight_penalty * temperature * temperature,
                                             .tolerance = tolerance});
  meta_model.temperature = temperature;
  for (double& weight : meta_model.weights) weight *= temperature;
  meta_model.log_loss =
      total_log_loss(outcomes(), temperature) / static_cast<double>(choices.size());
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
                                        const Evidence& evidence,
                                        std::optional<std::uint32_t> barred) {
  std::vector<double> options = option_logits(
      describe_options(training, evidence, meta_model.features.sources, meta_model.features.k),
      meta_model.weights);
  for (double& logit : options) logit /= meta_model.temperature;
  for (std::size_t option = 0; option < evidence.shortlist.size(); ++option) {
    if (evidence.shortlist[option] == barred) options[option] = -1e9;
  }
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
