#include "support/text/word_search.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace assay {
namespace {

constexpr std::size_t probe_bytes = 4;
constexpr std::uint32_t first_three = 0x00FFFFFF;

std::uint32_t folded_probe(const char* bytes) {
  std::uint32_t probe = 0;
  std::memcpy(&probe, bytes, probe_bytes);
  return probe | 0x20202020U;
}

std::size_t slot_of(std::uint32_t probe) { return (probe * 0x9E3779B1U) >> 17; }

// Three more bits of the hash, so that thousands of words leave most of a slot free.
std::uint8_t bit_of(std::uint32_t probe) { return 1U << (((probe * 0x9E3779B1U) >> 14) & 7); }

// The stretch of a word with the fewest common letters is seldom met by chance.
std::size_t rarest_stretch(std::string_view word, std::size_t size) {
  const auto commonness = [&](std::size_t at) {
    return std::ranges::count_if(word.substr(at, size), [](char c) {
      return std::string_view(" etaoinsr").find(c) != std::string_view::npos;
    });
  };
  std::size_t best = 0;
  for (std::size_t at = 1; at + size <= word.size(); ++at) {
    if (commonness(at) <= commonness(best)) best = at;
  }
  return best;
}

bool stands_at(std::string_view text, std::size_t start, std::string_view word) {
  return std::ranges::equal(text.substr(start, word.size()), word, {}, [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  });
}

}  // namespace

WordSearch::WordSearch(std::vector<std::string> words)
    : words_(std::move(words)), first_probe_(is_used_.size() + 1) {
  for (const std::string& word : words_) {
    if (word.size() < shortest_word) continue;
    has_short_words_ = has_short_words_ || word.size() < probe_bytes;
    stride_ = std::min(stride_, std::max(word.size(), probe_bytes) - probe_bytes + 1);
  }
  for (int number = 0; number < std::ssize(words_); ++number) {
    const std::string& word = words_[number];
    if (word.size() == shortest_word)
      probes_.push_back({folded_probe(word.c_str()) & first_three, 0, number});
    if (word.size() < probe_bytes) continue;
    const std::size_t first = rarest_stretch(word, probe_bytes + stride_ - 1);
    for (std::uint32_t offset = first; offset < first + stride_; ++offset)
      probes_.push_back({folded_probe(&word[offset]), offset, number});
  }
  std::ranges::stable_sort(probes_, {}, [](const Probe& probe) {
    return std::pair(slot_of(probe.bytes), ~probe.offset);
  });
  for (const Probe& probe : probes_) {
    is_used_[slot_of(probe.bytes)] |= bit_of(probe.bytes);
    ++first_probe_[slot_of(probe.bytes) + 1];
  }
  std::partial_sum(first_probe_.begin(), first_probe_.end(), first_probe_.begin());
}

std::size_t WordSearch::check(std::string_view text, std::size_t at, std::uint32_t bytes,
                              std::size_t from, const Found& found) const {
  for (std::uint32_t next = first_probe_[slot_of(bytes)]; next < first_probe_[slot_of(bytes) + 1];
       ++next) {
    const Probe& probe = probes_[next];
    const std::size_t start = at - probe.offset;
    if (probe.bytes != bytes || at < from + probe.offset ||
        !stands_at(text, start, words_[probe.word]))
      continue;
    if (!found || found(start, probe.word)) return start;
  }
  return std::string_view::npos;
}

std::size_t WordSearch::search(std::string_view text, std::size_t from, const Found& found) const {
  const std::size_t stride = stride_;
  const std::uint32_t short_mask = has_short_words_ ? first_three : 0;
  const auto is_used = [&](std::size_t at) { return is_used_[slot_of(folded_probe(&text[at]))]; };
  const auto check_one = [&](std::size_t at, std::uint32_t bytes) {
    return (is_used_[slot_of(bytes)] & bit_of(bytes)) == 0 ? text.npos
                                                           : check(text, at, bytes, from, found);
  };
  for (std::size_t at = from + stride - 1; at + probe_bytes <= text.size(); at += stride) {
    // One branch for four places.
    while (short_mask == 0 && at + 4 * stride + probe_bytes <= text.size() &&
           (is_used(at) | is_used(at + stride) | is_used(at + 2 * stride) |
            is_used(at + 3 * stride)) == 0) {
      at += 4 * stride;
    }
    const std::uint32_t bytes = folded_probe(&text[at]);
    if (const std::size_t start = check_one(at, bytes & short_mask); start != text.npos)
      return start;
    if (const std::size_t start = check_one(at, bytes); start != text.npos) return start;
  }
  if (short_mask == 0 || text.size() < from + shortest_word) return text.npos;
  const std::size_t last = text.size() - shortest_word;
  return check_one(last, folded_probe(std::string(text.substr(last)).c_str()) & short_mask);
}

}  // namespace assay
