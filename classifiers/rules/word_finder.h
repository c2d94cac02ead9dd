#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Finds any number of lower-case words in one pass (Aho-Corasick), in either case of ASCII.
class WordFinder {
 public:
  explicit WordFinder(std::span<const std::string> words = {});

  // Calls `found` for each occurrence, with the place of its last byte, in the order of those.
  using Found = std::function<void(std::size_t place, int word)>;
  void find(std::string_view text, const Found& found) const;

 private:
  // Where a state's row starts in `next_`, and above that, whether a word ends there.
  using State = std::uint32_t;
  static constexpr State ends_a_word = State{1} << 31;

  void lay_out(std::span<const std::uint32_t> order, std::span<const std::vector<int>> endings);
  void walk(std::string_view text, State from, std::span<State> states) const;
  State step(State state, unsigned char byte) const {
    return next_[(state & ~ends_a_word) + column_[byte]];
  }

  std::array<std::uint16_t, 256> column_{};  // By byte; 1 for those in no word.
  std::size_t columns_ = 2;
  std::vector<State> next_;   // By state and column; in column 0, its place in `endings_`.
  std::vector<int> endings_;  // For each state where words end, those and then -1.
};

}  // namespace assay
