#pragma once

#include <cstdint>
#include <vector>

namespace assay {

// A stored vector that a search found.
struct Match {
  std::uint32_t row = 0;
  float similarity = 0;
};

// The most similar first; among equals, the lowest row.
inline constexpr auto is_nearer = [](const Match& a, const Match& b) {
  return a.similarity != b.similarity ? a.similarity > b.similarity : a.row < b.row;
};

// In that order.
using Matches = std::vector<Match>;

}  // namespace assay
