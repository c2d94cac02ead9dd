#include "classifiers/rules/weigh.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr double next_rule_share = 0.3;
constexpr std::size_t most_citations = 4;
constexpr std::size_t most_reasons = 2;

struct Tally {
  std::string_view label;
  double score = 0;
  std::vector<const RuleMatch*> matches;
};

// The best first; of equals, the one with the weightiest rule, then with the earliest.
std::vector<Tally> tally(std::span<const RuleMatch> matches) {
  std::vector<Tally> tallies;
  for (const RuleMatch& match : matches) {
    const std::string_view label = match.rule->verdict;
    auto found = std::ranges::find(tallies, label, &Tally::label);
    if (found == tallies.end()) found = tallies.insert(found, {label});
    found->score += match.weight * std::pow(next_rule_share, found->matches.size());
    found->matches.push_back(&match);
  }
  std::ranges::stable_sort(tallies, std::greater{}, &Tally::score);
  return tallies;
}

double odds_against_lone(double score, std::span<const CalibrationPoint> points) {
  if (points.empty()) return 1 / (2 + score);
  const auto above = std::ranges::upper_bound(points, score, {}, &CalibrationPoint::score);
  if (above == points.end()) return 1 / points.back().confidence - 1;
  const CalibrationPoint below = above == points.begin() ? CalibrationPoint() : *std::prev(above);
  const double share = (score - below.score) / (above->score - below.score);
  return 1 / std::lerp(below.confidence, above->confidence, share) - 1;
}

double odds_of_rival(const Tally& rival, const Tally& best) {
  return std::pow(rival.score / best.score, 3);
}

double confidence(std::span<const Tally> tallies, std::span<const CalibrationPoint> calibration) {
  const Tally& best = tallies.front();
  double odds_against = odds_against_lone(best.score, calibration);
  for (const Tally& rival : tallies.subspan(1)) odds_against += odds_of_rival(rival, best);
  return 1 / (1 + odds_against);
}

void add_new(std::vector<std::string>& texts, std::string_view text, std::size_t most) {
  if (text.empty() || texts.size() == most || std::ranges::find(texts, text) != texts.end()) return;
  texts.emplace_back(text);
}

}  // namespace

Verdict weigh(std::span<const RuleMatch> matches, std::span<const CalibrationPoint> calibration) {
  if (matches.empty()) return {.explanation = "no rule matches"};
  const std::vector<Tally> tallies = tally(matches);
  const Tally& best = tallies.front();
  Verdict verdict{.label = std::string(best.label), .confidence = confidence(tallies, calibration)};
  std::vector<std::string> reasons;
  for (const RuleMatch* match : best.matches) {
    add_new(verdict.citations, trim(match->line), most_citations);
    add_new(verdict.citations, trim(match->context), most_citations);
    add_new(reasons, match->rule->explanation, most_reasons);
  }
  verdict.explanation = join(reasons, "; ");
  if (tallies.size() > 1 && 2 * tallies[1].score >= best.score) {
    verdict.explanation += fmt::format(" (but for {}: {})", tallies[1].label,
                                       tallies[1].matches.front()->rule->explanation);
  }
  return verdict;
}

Probabilities label_chances(std::span<const RuleMatch> matches,
                            std::span<const CalibrationPoint> calibration,
                            std::span<const std::string> labels) {
  const std::vector<Tally> tallies = tally(matches);
  const Tally& best = tallies.front();
  const double of_best = confidence(tallies, calibration);
  const double doubt = odds_against_lone(best.score, calibration);
  Probabilities chances;
  for (const std::string& label : labels) {
    const auto own = std::ranges::find(tallies, label, &Tally::label);
    double odds = own == tallies.end() ? 0 : odds_of_rival(*own, best);
    if (label != best.label) odds += doubt / static_cast<double>(labels.size() - 1);
    chances.emplace_back(label, odds * of_best);
  }
  return chances;
}

Verdict all_that_match(std::span<const RuleMatch> matches) {
  Verdict verdict;
  std::vector<std::string> labels;
  std::vector<std::string> reasons;
  for (const Tally& each : tally(matches)) {
    labels.emplace_back(each.label);
    add_new(verdict.citations, trim(each.matches.front()->line), SIZE_MAX);
    add_new(reasons, each.matches.front()->rule->explanation, SIZE_MAX);
  }
  verdict.label = label_set(std::move(labels));
  verdict.explanation = matches.empty() ? "no rule matches" : join(reasons, "; ");
  return verdict;
}

}  // namespace assay
