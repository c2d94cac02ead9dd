#include "classifiers/knn/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "corpus/label_sets.h"

namespace assay {
namespace {

constexpr std::size_t shown_neighbours = 5;
constexpr float telling_strength = 0.25F;

// Past this, a probability for every label would swell each verdict; the shortlist's are given.
constexpr std::size_t max_listed_labels = 256;

std::string explain(const Verdict& verdict, bool familiar) {
  const std::vector<Neighbour>& near = verdict.neighbours;
  if (near.empty()) return "The text has nothing in common with any training case.";
  const std::string nearest = fmt::format("{} ({}, similarity {:.2f})", near.front().id,
                                          label_words(near.front().label), near.front().similarity);
  if (!familiar) return fmt::format("Unlike the training cases; the nearest is {}.", nearest);
  const auto agreeing = std::ranges::count(near, *verdict.label, &Neighbour::label);
  return fmt::format("Nearest training cases labelled {}: {} of {}. The nearest is {}.",
                     label_words(*verdict.label), agreeing, near.size(), nearest);
}

}  // namespace

void add_neighbours(const Matches& neighbours, const TrainingSet& training, bool familiar,
                    Verdict& verdict) {
  for (const auto [row, similarity] : neighbours) {
    if (verdict.neighbours.size() == shown_neighbours) break;
    verdict.neighbours.push_back({.id = training.ids[row],
                                  .label = training.label_names[training.labels[row]],
                                  .similarity = std::min(similarity, 1.0F)});
  }
  verdict.explanation = explain(verdict, familiar);
}

Verdict explained_verdict(const MetaModel& meta_model, const TrainingSet& training,
                          const Evidence& evidence) {
  const std::vector<double> chances = label_probabilities(meta_model, training, evidence);
  const auto best = std::ranges::max_element(chances);
  const auto chosen = static_cast<std::uint32_t>(best - chances.begin());
  const double trust = familiarity(meta_model, evidence);
  // With one label there is no rival to lose to: only strangeness can lower the confidence.
  Verdict verdict{.label = training.label_names[chosen],
                  .confidence = chances.size() == 1 ? trust : *best};
  for (std::uint32_t label = 0; label < chances.size(); ++label) {
    if (chances.size() <= max_listed_labels || label == chosen ||
        std::ranges::find(evidence.shortlist, label) != evidence.shortlist.end()) {
      verdict.probabilities.emplace_back(training.label_names[label], chances[label]);
    }
  }
  add_neighbours(evidence.lookups.front().neighbours, training, trust == 1, verdict);
  if (!evidence.signs.empty() && strength(evidence.signs[chosen]) >= telling_strength) {
    const SignMatch& match = evidence.signs[chosen];
    verdict.explanation = fmt::format("It resembles \"{}\". {}", match.sign, verdict.explanation);
    verdict.citations.emplace_back(match.line);
  }
  return verdict;
}

}  // namespace assay
