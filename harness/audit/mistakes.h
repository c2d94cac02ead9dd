#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/import/loaded_run.h"
#include "harness/metrics/estimate.h"

namespace assay {

struct WrongCase {
  std::string id;
  std::string label;
  std::string predicted;
  std::string text;
};

// The cases with a gold label, a word, both, or the value of a slice, which go wrong more often
// than the rest.
struct Theme {
  std::string label;
  std::string word;
  std::string slice;  // As NAME=VALUE.
  std::size_t cases = 0;
  std::size_t mistakes = 0;  // Those of a larger theme count there.
  std::size_t shared = 0;    // Of those, the ones that every classifier makes.
  Estimate error_rate;
  Estimate gain;  // In accuracy, if none of them were made.
  double p = 1;   // On the cases that did not find it, corrected for the themes tried.
  std::vector<std::pair<std::pair<std::string, std::string>, std::size_t>>
      confusions;  // Gold and answer, the commonest first.
  std::vector<std::string> words;
  std::vector<WrongCase> examples;
};

struct Mistakes {
  std::string classifier;
  std::size_t cases = 0;
  bool is_sample = false;  // Of a very large run.
  std::size_t mistakes = 0;
  std::vector<Theme> themes;  // The largest first.
  std::size_t other_mistakes = 0;
  std::vector<WrongCase> other_examples;
  std::vector<std::string> beside;         // The other classifiers.
  std::size_t shared = 0;                  // Cases that all of them get wrong too,
  std::vector<WrongCase> shared_examples;  // those with the same answer first.
};

// Themes are found on one half of the cases and tested on the other, both ways round.
Mistakes mistakes_of(const LoadedRun& run, std::span<const LoadedRun* const> beside);

}  // namespace assay
