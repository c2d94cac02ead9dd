#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Finds any number of lower-case words in one pass (Aho-Corasick), in either case of ASCII.
class WordFinder {
 public:
  explicit WordFinder(std::span<const std::string> words = {});

  // Sets `found` to the indices of the words that occur in `text`, ascending.
  void find(std::string_view text, std::vector<int>& found) const;

 private:
  void lay_out(std::span<const std::uint32_t> states);

  std::array<std::uint16_t, 256> column_{};  // By byte; 0 for those in no word.
  std::size_t columns_ = 1;
  // A row for each state: where the next state's row starts, by column; then which of `endings_` is
  // its own, or 0 if no word ends there.
  std::vector<std::uint32_t> next_;
  std::vector<std::vector<int>> endings_;
};

}  // namespace assay
