#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace assay {

// Rules out many words at once, in any letter case. It goes by the last six bytes of each, so it
// misses none but may find more; and so it need look at only every third place, unlike `Stems`.
class WordSieve {
 public:
  // Separated by "|", and each at least six bytes long. One "?" in a word stands for any byte.
  explicit WordSieve(std::string_view words);

  // The first place at or after `from` where such six bytes may stand, or npos.
  std::size_t find(std::string_view text, std::size_t from = 0) const;

 private:
  void add(const char* six_bytes);

  // By the hash of four bytes, a bit for each offset at which they stand in some word.
  std::array<std::uint8_t, std::size_t{1} << 15> offsets_{};
  std::bitset<std::size_t{1} << 18> whole_;  // By the hash of all six.
};

}  // namespace assay
