#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Finds any number of lower-case words in one pass, in either case of ASCII. It is written here
// because the libraries are slower on lines of logs: see docs/architecture.md.
class WordSearch {
 public:
  static constexpr std::size_t shortest_word = 3;

  explicit WordSearch(std::vector<std::string> words = {});

  // Calls `found` with the start of each occurrence until it returns true, and gives that start or
  // npos. Occurrences that do not overlap come in order.
  using Found = std::function<bool(std::size_t start, int word)>;
  std::size_t search(std::string_view text, std::size_t from, const Found& found) const;

  // The first one at or after `from`.
  std::size_t find(std::string_view text, std::size_t from = 0) const {
    return search(text, from, {});
  }

 private:
  // Four bytes of a word, or all of a shorter one, by which it is looked for.
  struct Probe {
    std::uint32_t bytes;
    std::uint32_t offset;
    int word;
  };

  std::size_t check(std::string_view text, std::size_t at, std::uint32_t bytes, std::size_t from,
                    const Found& found) const;

  std::vector<std::string> words_;
  bool has_short_words_ = false;
  std::size_t stride_ = 3;  // Longer words let places be passed over.
  std::array<std::uint8_t, std::size_t{1} << 15> is_used_{};  // By hash; it fits the nearest cache.
  std::vector<Probe> probes_;                                 // In the order of their hashes.
  std::vector<std::uint32_t> first_probe_;                    // By hash.
};

}  // namespace assay
