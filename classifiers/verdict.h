#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace assay {

// Why a case has no verdict.
struct Failure {
  std::string kind;  // One word to count by: timeout, crash, malformed, unknown_label, ...
  std::string message;
};

// The kind of a failure that says nothing of the classifier: its request never got through.
constexpr const char* transport_failure = "transport";

// The kind of a failure in which the server would not take the request.
constexpr const char* rejected_failure = "rejected";

struct Neighbour {
  std::string id;
  std::string label;
  double similarity = 0;
};

// What a verdict took. A cost is absent when the price is unknown.
struct Usage {
  std::int64_t requests = 0;  // Answered by the server; a reply from the cache is not one.
  std::int64_t cached_replies = 0;
  std::int64_t repairs = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::optional<double> cost_usd;           // What was paid.
  std::optional<double> full_cost_usd;      // What would have been paid with an empty cache.
  std::optional<double> cache_age_seconds;  // Of the oldest reply from the cache.
};

using Probabilities = std::vector<std::pair<std::string, double>>;

// A classifier's answer about one text. With neither a label nor an error it is an abstention.
struct Verdict {
  std::optional<std::string> label;  // One of the task's, as the task spells it, or a set of them.
  std::optional<double> confidence;  // The chance that the label is right.
  double floor = 0;  // Under this confidence it is an abstention, as under the task's floor.
  Probabilities probabilities;
  std::vector<std::string> citations;  // Quotes from the text, not yet checked.
  std::string explanation;
  std::optional<Failure> error;

  std::optional<std::string> shown;  // The text that was judged, if it is not the query's.
  bool shortened = false;            // Whether part of the text was left out to make it fit.
  std::string raw_reply;
  std::vector<std::string> repaired;  // The kind of failure behind each repair request.
  std::vector<Neighbour> neighbours;
  Usage usage;
  std::optional<double> seconds;
  std::string answered_by;  // The stage of a cascade that gave it.
};

// The first of equals wins. With no probabilities it is an abstention.
inline Verdict likeliest_verdict(Probabilities probabilities) {
  const auto best = std::ranges::max_element(probabilities, {}, &Probabilities::value_type::second);
  if (best == probabilities.end()) return {};
  return {
      .label = best->first, .confidence = best->second, .probabilities = std::move(probabilities)};
}

inline Verdict likeliest_verdict(std::span<const std::string> labels,
                                 std::span<const double> chances) {
  Probabilities probabilities;
  for (std::size_t at = 0; at < labels.size(); ++at) {
    probabilities.emplace_back(labels[at], chances[at]);
  }
  return likeliest_verdict(std::move(probabilities));
}

inline Verdict failed_verdict(std::string kind, std::string message) {
  return {.error = Failure{std::move(kind), std::move(message)}};
}

}  // namespace assay
