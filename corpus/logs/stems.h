#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "corpus/logs/stem_screen.h"

namespace assay {

// Looks for many short words at once, in any letter case. It goes by the
// last four bytes of each, so it misses none but may find more.
class Stems {
 public:
  // Separated by "|", and each at least four bytes long.
  explicit Stems(std::string_view stems);

  // The first place at or after `from` where such four bytes stand, or npos.
  std::size_t find(std::string_view text, std::size_t from = 0) const;

 private:
  bool stands_at(const char* bytes) const;

  std::array<std::uint8_t, std::size_t{1} << 15> hashed_{};  // Small enough for the nearest cache.
  std::vector<std::uint32_t> words_;                         // Sorted.
  std::optional<StemScreen> screen_;  // For few stems, on a processor that can.
};

}  // namespace assay
