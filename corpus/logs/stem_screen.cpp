#include "corpus/logs/stem_screen.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace assay {

// Bit 5, which tells the letter case, is in neither table.
void StemScreen::add(std::string_view four_bytes) {
  const unsigned bucket = 1U << (count_++ % 8);
  for (std::size_t at = 0; at < 4; ++at) {
    const auto byte = static_cast<unsigned char>(four_bytes[at]);
    buckets_[2 * at][byte & 15] |= bucket;
    buckets_[2 * at + 1][byte >> 1 & 15] |= bucket;
  }
}

#ifdef __x86_64__

namespace {

using BucketTables = std::array<std::array<std::uint8_t, 16>, 8>;
constexpr std::size_t screened_bytes = StemScreen::width + 3;

[[gnu::target("avx2")]] inline __m256i look_up(const BucketTables::value_type& table,
                                               __m256i bits) {
  const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), bits & _mm256_set1_epi8(15));
}

[[gnu::target("avx2")]] inline std::uint32_t screen(const BucketTables& tables, const char* text) {
  __m256i buckets = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 4; ++at) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text + at));
    buckets &=
        look_up(tables[2 * at], bytes) & look_up(tables[2 * at + 1], _mm256_srli_epi16(bytes, 1));
  }
  return ~static_cast<std::uint32_t>(
      _mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, _mm256_setzero_si256())));
}

[[gnu::target("avx2")]] StemScreen::Suspects screen_from(const BucketTables& tables,
                                                         std::string_view text, std::size_t from) {
  for (; from + screened_bytes <= text.size(); from += StemScreen::width) {
    if (const std::uint32_t places = screen(tables, text.data() + from)) return {from, places};
  }
  if (from + 4 > text.size()) return {};
  if (text.size() >= screened_bytes) {
    const std::size_t last = text.size() - screened_bytes;
    return {from, screen(tables, text.data() + last) >> (from - last)};
  }
  std::array<char, screened_bytes> padded{};
  const std::size_t places = text.copy(padded.data(), padded.size(), from) - 3;
  return {from, screen(tables, padded.data()) & ((1U << places) - 1)};
}

}  // namespace

bool StemScreen::usable() { return __builtin_cpu_supports("avx2"); }

StemScreen::Suspects StemScreen::next(std::string_view text, std::size_t from) const {
  return screen_from(buckets_, text, from);
}

#else

bool StemScreen::usable() { return false; }

StemScreen::Suspects StemScreen::next(std::string_view, std::size_t) const { return {}; }

#endif

}  // namespace assay
