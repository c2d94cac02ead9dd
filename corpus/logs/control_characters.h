#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace assay {

// Where the first control character at or after `from` stands, be it a tab or a line's end, or the
// "^" with which one is written out; or the size of `text`.
inline std::size_t find_control(std::string_view text, std::size_t from) {
#ifdef __SSE2__
  constexpr std::size_t width = sizeof(__m128i);
  const auto controls_at = [&](std::size_t at) -> unsigned {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at));
    const __m128i low = _mm_cmpeq_epi8(bytes & _mm_set1_epi8('\xE0'), _mm_setzero_si128());
    const auto equal = [&](char one) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(one)); };
    return _mm_movemask_epi8(low | equal('\x7f') | equal('^'));
  };
  for (; from + 2 * width <= text.size(); from += 2 * width) {
    const unsigned found = controls_at(from) | controls_at(from + width) << width;
    if (found != 0) return from + std::countr_zero(found);
  }
  if (text.size() >= 2 * width && from < text.size()) {
    const std::size_t last = text.size() - 2 * width;
    const unsigned found =
        (controls_at(last) | controls_at(last + width) << width) >> (from - last);
    return found == 0 ? text.size() : from + std::countr_zero(found);
  }
#endif
  for (; from < text.size(); ++from) {
    if (static_cast<unsigned char>(text[from]) < ' ' || text[from] == '\x7f' || text[from] == '^')
      break;
  }
  return from;
}

}  // namespace assay
