#include "harness/metrics/isotonic.h"

#include <algorithm>
#include <cmath>

namespace assay {

// Pools adjacent violators, starting from a block for each different confidence.
Isotonic::Isotonic(std::span<const Confidence> confidences) {
  for (std::size_t at = 0; at < confidences.size();) {
    Block block{confidences[at].confidence, confidences[at].confidence, 0, 0};
    for (; at < confidences.size() && confidences[at].confidence == block.high; ++at) {
      block.right += confidences[at].right ? 1 : 0;
      ++block.count;
    }
    for (; !blocks_.empty() && blocks_.back().accuracy() >= block.accuracy(); blocks_.pop_back()) {
      const Block& last = blocks_.back();
      block = {last.low, block.high, last.right + block.right, last.count + block.count};
    }
    blocks_.push_back(block);
  }
}

double Isotonic::operator()(double confidence) const {
  const auto above = std::ranges::lower_bound(blocks_, confidence, {}, &Block::high);
  if (above == blocks_.end()) return blocks_.back().accuracy();
  if (above == blocks_.begin() || confidence >= above->low) return above->accuracy();
  const Block& below = *(above - 1);
  return std::lerp(below.accuracy(), above->accuracy(),
                   (confidence - below.high) / (above->low - below.high));
}

}  // namespace assay
