#include "classifiers/rules/word_finder.h"

#include <algorithm>

namespace assay {

WordFinder::WordFinder(std::span<const std::string> words) : endings_(1) {
  for (const std::string& word : words) {
    for (const unsigned char byte : word) {
      if (column_[byte] == 0) column_[byte] = columns_++;
    }
  }
  for (int letter = 0; letter < 26; ++letter) column_['A' + letter] = column_['a' + letter];

  next_.resize(columns_);
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::size_t state = 0;
    for (const unsigned char byte : words[index]) {
      const std::size_t edge = state * columns_ + column_[byte];
      if (next_[edge] == 0) {
        next_[edge] = endings_.size();
        endings_.emplace_back();
        next_.resize(next_.size() + columns_);
      }
      state = next_[edge];
    }
    endings_[state].push_back(static_cast<int>(index));
  }

  // Breadth first, a state takes its missing edges and further endings from its longest suffix.
  std::vector<std::uint32_t> suffix(endings_.size());
  std::vector<std::uint32_t> queue{0};
  for (std::size_t at = 0; at < queue.size(); ++at) {
    const std::uint32_t state = queue[at];
    for (std::size_t column = 0; column < columns_; ++column) {
      std::uint32_t& child = next_[state * columns_ + column];
      const std::uint32_t shorter = state == 0 ? 0 : next_[suffix[state] * columns_ + column];
      if (child == 0) {
        child = shorter;
        continue;
      }
      suffix[child] = shorter;
      endings_[child].insert(endings_[child].end(), endings_[shorter].begin(),
                             endings_[shorter].end());
      queue.push_back(child);
    }
  }
  lay_out(queue);
}

// Most of a text is read in the shallow states, so their rows are put together.
void WordFinder::lay_out(std::span<const std::uint32_t> states) {
  std::vector<std::uint32_t> row_of(states.size());
  for (std::size_t at = 0; at < states.size(); ++at) row_of[states[at]] = at * (columns_ + 1);
  std::vector<std::uint32_t> rows;
  rows.reserve(states.size() * (columns_ + 1));
  for (const std::uint32_t state : states) {
    for (std::size_t column = 0; column < columns_; ++column) {
      rows.push_back(row_of[next_[state * columns_ + column]]);
    }
    rows.push_back(endings_[state].empty() ? 0 : state);
  }
  next_ = std::move(rows);
}

void WordFinder::find(std::string_view text, std::vector<int>& found) const {
  found.clear();
  const auto tidy = [&] {
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
  };
  std::size_t room = 4096;  // A long line repeats its words.
  const std::uint32_t* const rows = next_.data();
  const std::uint32_t* const ending_of = rows + columns_;
  std::size_t row = 0;
  for (const unsigned char byte : text) {
    row = (rows + column_[byte])[row];
    if (ending_of[row] == 0) continue;
    for (const int word : endings_[ending_of[row]]) found.push_back(word);
    if (found.size() > room) {
      tidy();
      room = std::max(room, 2 * found.size());
    }
  }
  tidy();
}

}  // namespace assay
