#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/score/run_point.h"

namespace assay {

// A fall that chance does not explain. Runs are named by their place in the chain.
struct Drop {
  bool gradual = false;   // No single step shows it.
  std::string label;      // Whose recall fell; empty for the leading figure.
  std::size_t from = 0;   // The run that it is measured from.
  std::size_t began = 0;  // The first run that has it.
  std::size_t to = 0;     // The run that it is measured at.
  double p_value = 1;     // Before the correction for the number of looks.
  bool standing = false;
  std::optional<std::size_t> recovered;
};

// The leading figure, or a label's recall.
double level_of(const RunPoint& point, const std::string& label);

bool can_be_paired(const RunPoint& a, const RunPoint& b);

// `chain` is the reference, then the later runs on its cases, oldest first. Asked after every run,
// however many, it ever gives a drop to an unchanged classifier at most `alpha` of the time.
std::vector<Drop> find_drops(std::span<const RunPoint* const> chain, double alpha);

// Of alpha, for the tests of the chain's last run.
double share_of_newest_look(std::span<const RunPoint* const> chain);

// The fall from the first run to the last that is found only 80% of the time.
double drop_that_could_be_missed(std::span<const RunPoint* const> chain, double alpha);

}  // namespace assay
