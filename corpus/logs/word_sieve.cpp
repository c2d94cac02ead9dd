#include "corpus/logs/word_sieve.h"

#include <cstring>
#include <string>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t word_bytes = 6;
constexpr std::size_t probe_bytes = 4;
constexpr std::size_t probe_stride = word_bytes - probe_bytes + 1;

std::uint32_t folded_probe(const char* bytes) {
  std::uint32_t probe = 0;
  std::memcpy(&probe, bytes, probe_bytes);
  return probe | 0x20202020U;
}

std::size_t probe_slot(const char* bytes) { return (folded_probe(bytes) * 0x9E3779B1U) >> 17; }

std::size_t word_slot(const char* bytes) {
  const std::uint64_t word = std::uint64_t{folded_probe(bytes)} << 32 | folded_probe(bytes + 2);
  return (word * 0x9E3779B97F4A7C15U) >> 46;
}

}  // namespace

WordSieve::WordSieve(std::string_view words) {
  for (const std::string_view whole : split(words, '|')) {
    std::string word(whole.substr(whole.size() - word_bytes));
    add(word.data());
    const std::size_t any = word.find('?');
    for (int byte = 0; any != std::string::npos && byte < 256; ++byte) {
      word[any] = static_cast<char>(byte);
      add(word.data());
    }
  }
}

void WordSieve::add(const char* six_bytes) {
  whole_.set(word_slot(six_bytes));
  for (std::size_t offset = 0; offset < probe_stride; ++offset) {
    offsets_[probe_slot(six_bytes + offset)] |= 1U << offset;
  }
}

std::size_t WordSieve::find(std::string_view text, std::size_t from) const {
  const auto probe = [&](std::size_t at) { return offsets_[probe_slot(text.data() + at)]; };
  constexpr std::size_t leap = 4 * probe_stride;
  for (std::size_t at = from + probe_stride - 1; at + probe_bytes <= text.size();
       at += probe_stride) {
    // One branch for four probes.
    while (at + leap + probe_bytes <= text.size() &&
           (probe(at) | probe(at + probe_stride) | probe(at + 2 * probe_stride) |
            probe(at + 3 * probe_stride)) == 0) {
      at += leap;
    }
    const unsigned offsets = probe(at);
    for (std::size_t offset = probe_stride; offsets != 0 && offset-- > 0;) {
      const std::size_t start = at - offset;
      const bool fits = (offsets >> offset & 1U) != 0 && start + word_bytes <= text.size();
      if (fits && whole_[word_slot(text.data() + start)]) return start;
    }
  }
  return std::string_view::npos;
}

}  // namespace assay
