#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace assay {

// Passes over text that holds none of a few four-byte stems, 32 places at a time. Stems share eight
// buckets; for each of the four bytes, two tables tell from a few of its bits which buckets have
// it.
class StemScreen {
 public:
  static constexpr std::size_t width = 32;
  static constexpr std::size_t most_stems = 32;  // More would let too much through.

  // It needs AVX2.
  static bool usable();

  void add(std::string_view four_bytes);

  // Bit N of `places` is set if a stem, in any letter case, may stand at `start` + N.
  struct Suspects {
    std::size_t start = 0;
    std::uint32_t places = 0;
  };

  // The first stretch of `width` places at or after `from` that has any.
  Suspects next(std::string_view text, std::size_t from) const;

 private:
  std::array<std::array<std::uint8_t, 16>, 8> buckets_{};
  std::size_t count_ = 0;
};

}  // namespace assay
