#include "support/text/valid_utf8.h"

#include <utf8proc.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace assay {
namespace {

// What the compiler makes of 128-bit vectors on any processor.
using ByteLanes = unsigned char __attribute__((vector_size(16)));
constexpr std::size_t utf8_block = 4 * sizeof(ByteLanes);
constexpr std::size_t most_continuations = 3;

ByteLanes byte_lanes_at(const char* bytes) {
  ByteLanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

bool any_high_bit(ByteLanes lanes) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(lanes);
  return ((halves[0] | halves[1]) & 0x8080808080808080) != 0;
}

// The bytes that cannot follow the three before them (table 3-7 of the Unicode standard).
ByteLanes misplaced_bytes(const char* bytes) {
  const ByteLanes byte = byte_lanes_at(bytes);
  const ByteLanes lead = byte_lanes_at(bytes - 1);
  const auto must_continue =
      (lead >= 0xC0) | (byte_lanes_at(bytes - 2) >= 0xE0) | (byte_lanes_at(bytes - 3) >= 0xF0);
  const auto never_used = ((byte & 0xFE) == 0xC0) | (byte >= 0xF5);
  const auto overlong = ((lead == 0xE0) & (byte <= 0x9F)) | ((lead == 0xF0) & (byte <= 0x8F));
  const auto no_character = ((lead == 0xED) & (byte >= 0xA0)) | ((lead == 0xF4) & (byte >= 0x90));
  return ByteLanes((must_continue ^ ((byte & 0xC0) == 0x80)) | never_used | overlong |
                   no_character);
}

bool is_sound_block(const char* bytes) {
  constexpr std::size_t width = sizeof(ByteLanes);
  if (!any_high_bit(byte_lanes_at(bytes - most_continuations) | byte_lanes_at(bytes) |
                    byte_lanes_at(bytes + width) | byte_lanes_at(bytes + 2 * width) |
                    byte_lanes_at(bytes + 3 * width))) {
    return true;
  }
  ByteLanes misplaced{};
  for (std::size_t at = 0; at < utf8_block; at += width) misplaced |= misplaced_bytes(bytes + at);
  return !any_high_bit(misplaced);
}

// Goes from `at`, a character at a time, until it reaches `until` or a byte that is not valid.
std::size_t past_characters(std::string_view bytes, std::size_t at, std::size_t until) {
  while (at < until && at < bytes.size()) {
    if (static_cast<unsigned char>(bytes[at]) < 0x80) {
      ++at;
      continue;
    }
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data() + at),
                                       static_cast<utf8proc_ssize_t>(bytes.size() - at), &code);
    if (size < 0) break;
    at += size;
  }
  return at;
}

}  // namespace

std::size_t valid_utf8_size(std::string_view bytes) {
  std::size_t at = past_characters(bytes, 0, most_continuations);
  if (at < most_continuations) return at;
  while (at + utf8_block <= bytes.size() && is_sound_block(bytes.data() + at)) at += utf8_block;
  // The last sound block may have ended within a character.
  --at;
  while ((bytes[at] & 0xC0) == 0x80) --at;
  return past_characters(bytes, at, bytes.size());
}

}  // namespace assay
