#include "corpus/logs/stems.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t width = 4;

std::uint32_t folded(const char* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, width);
  return word | 0x20202020U;
}

std::size_t slot(std::uint32_t word) { return (word * 0x9E3779B1U) >> 17; }

}  // namespace

Stems::Stems(std::string_view stems) {
  const std::vector<std::string_view> each = split(stems, '|');
  if (each.size() <= StemScreen::most_stems && StemScreen::usable()) screen_.emplace();
  for (const std::string_view stem : each) {
    if (screen_) screen_->add(stem.substr(stem.size() - width));
    words_.push_back(folded(&stem[stem.size() - width]));
    hashed_[slot(words_.back())] = 1;
  }
  std::ranges::sort(words_);
}

bool Stems::stands_at(const char* bytes) const {
  const std::uint32_t word = folded(bytes);
  return hashed_[slot(word)] != 0 && std::ranges::binary_search(words_, word);
}

std::size_t Stems::find(std::string_view text, std::size_t from) const {
  while (screen_) {
    auto [start, places] = screen_->next(text, from);
    if (places == 0) return std::string_view::npos;
    for (; places != 0; places &= places - 1) {
      const std::size_t at = start + std::countr_zero(places);
      if (stands_at(text.data() + at)) return at;
    }
    from = start + StemScreen::width;
  }
  const auto may_be = [&](std::size_t at) { return hashed_[slot(folded(text.data() + at))]; };
  for (std::size_t at = from; at + width <= text.size(); ++at) {
    // One branch for four places.
    while (at + 2 * width <= text.size() &&
           (may_be(at) | may_be(at + 1) | may_be(at + 2) | may_be(at + 3)) == 0) {
      at += width;
    }
    if (stands_at(text.data() + at)) return at;
  }
  return std::string_view::npos;
}

}  // namespace assay
