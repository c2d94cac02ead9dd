#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/error.h"

namespace assay {

// Nothing names the version of a hosted model, a service or a program's imports. Whether one has
// changed shows only by asking it some of what it has answered before.

// A hosted model's cached answers are checked once they are this old.
constexpr double unchecked_seconds = 3600;

// What is compared of an answer.
struct BareAnswer {
  std::string label;
  double confidence = 0;
};

// The places of a seeded sample among `count` answers: a fifth of them, from 8 to 32.
std::vector<std::size_t> drift_sample(std::size_t count, std::uint64_t seed);

// Asks the sample again, and where the answers differ a few times more, to learn the noise. True if
// the stored ones stand apart from the fresh ones by more than those do from each other.
// Confidences that moved by `tolerance` on average are no reason to look closer.
bool has_drifted(std::span<const BareAnswer> stored, double tolerance,
                 const std::function<std::vector<BareAnswer>()>& ask_again);

// For a cache whose sample could not be asked.
Error cache_unchecked(const Error& cause);

}  // namespace assay
