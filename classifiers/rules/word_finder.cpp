#include "classifiers/rules/word_finder.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace assay {

WordFinder::WordFinder(std::span<const std::string> words) {
  // The commonest bytes come first, so that a row is mostly read in one cache line.
  column_.fill(1);
  const auto give_columns = [&](std::string_view bytes) {
    for (const unsigned char byte : bytes) {
      if (column_[byte] == 1) column_[byte] = columns_++;
    }
  };
  give_columns(" etrisoanlcdpu");
  for (const std::string& word : words) give_columns(word);
  for (int letter = 0; letter < 26; ++letter) column_['A' + letter] = column_['a' + letter];

  std::vector<std::vector<int>> endings(1);
  next_.resize(columns_);
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::size_t state = 0;
    for (const unsigned char byte : words[index]) {
      const std::size_t edge = state * columns_ + column_[byte];
      if (next_[edge] == 0) {
        next_[edge] = endings.size();
        endings.emplace_back();
        next_.resize(next_.size() + columns_);
      }
      state = next_[edge];
    }
    endings[state].push_back(static_cast<int>(index));
  }

  // Breadth first, a state takes its missing edges and further endings from its longest suffix.
  std::vector<std::uint32_t> suffix(endings.size());
  std::vector<std::uint32_t> queue{0};
  for (std::size_t at = 0; at < queue.size(); ++at) {
    const std::uint32_t state = queue[at];
    for (std::size_t column = 1; column < columns_; ++column) {
      std::uint32_t& child = next_[state * columns_ + column];
      const std::uint32_t shorter = state == 0 ? 0 : next_[suffix[state] * columns_ + column];
      if (child == 0) {
        child = shorter;
        continue;
      }
      suffix[child] = shorter;
      endings[child].insert(endings[child].end(), endings[shorter].begin(), endings[shorter].end());
      queue.push_back(child);
    }
  }
  lay_out(queue, endings);
}

// Until now a state was its number. Most of a text is read in the shallow ones, whose rows are put
// together.
void WordFinder::lay_out(std::span<const std::uint32_t> order,
                         std::span<const std::vector<int>> endings) {
  std::vector<State> state_of(order.size());
  for (std::size_t at = 1; at < order.size(); ++at) {
    state_of[order[at]] = at * columns_ | (endings[order[at]].empty() ? 0 : ends_a_word);
  }
  std::vector<State> rows(next_.size());
  auto cell = rows.begin();
  for (const std::uint32_t number : order) {
    *cell++ = endings_.size();
    endings_.insert(endings_.end(), endings[number].begin(), endings[number].end());
    if (!endings[number].empty()) endings_.push_back(-1);
    for (std::size_t column = 1; column < columns_; ++column) {
      *cell++ = state_of[next_[number * columns_ + column]];
    }
  }
  next_ = std::move(rows);
}

// Gives the state after each byte. A step waits for the one before, so many stretches are walked
// side by side, each as if it began the text.
void WordFinder::walk(std::string_view text, State from, std::span<State> states) const {
  constexpr std::size_t lanes = 15;  // Odd, or the stretches would share sets of the cache.
  const std::size_t stretch = text.size() / lanes;
  std::array<State, lanes> state{from};
  for (std::size_t at = 0; at < stretch; ++at) {
    for (std::size_t lane = 0, place = at; lane < lanes; ++lane, place += stretch) {
      states[place] = state[lane] = step(state[lane], text[place]);
    }
  }
  const auto true_state = [&](std::size_t at) {
    return step(at == 0 ? from : states[at - 1], text[at]);
  };
  // A word may straddle a seam; a few bytes on, the two walks agree.
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    for (std::size_t at = lane * stretch; at < lanes * stretch; ++at) {
      const State mended = true_state(at);
      if (std::exchange(states[at], mended) == mended) break;
    }
  }
  for (std::size_t at = lanes * stretch; at < text.size(); ++at) states[at] = true_state(at);
}

void WordFinder::find(std::string_view text, const Found& found) const {
  constexpr std::size_t block_bytes = 2048;
  constexpr std::size_t group_bytes = 32;
  std::array<State, block_bytes> states{};
  for (std::size_t start = 0; start < text.size(); start += block_bytes) {
    const std::string_view block = text.substr(start, block_bytes);
    walk(block, states.back(), states);
    // A branch for each word, not for each byte.
    for (std::size_t group = 0; group < block.size(); group += group_bytes) {
      std::uint32_t ends = 0;
#pragma GCC unroll 32
      for (std::size_t at = group_bytes; at-- > 0;)
        ends = 2 * ends + states[group + at] / ends_a_word;
      for (; ends != 0; ends &= ends - 1) {
        const std::size_t at = group + std::countr_zero(ends);
        if (at >= block.size()) break;
        for (const int* word = &endings_[next_[states[at] & ~ends_a_word]]; *word >= 0; ++word) {
          found(start + at, *word);
        }
      }
    }
  }
}

}  // namespace assay
