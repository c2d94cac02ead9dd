#include "classifiers/tokenisers/character_map.h"

#include <openssl/evp.h>
#include <utf8proc.h>

#include <cstring>

#include "classifiers/tokenisers/characters.h"

namespace assay {
namespace {

std::uint32_t offset_of(std::uint32_t unit) { return unit >> 10 << ((unit & 0x200) >> 6); }

std::string_view first_grapheme(std::string_view text) {
  auto [last, size] = first_character(text);
  for (utf8proc_int32_t state = 0; size < text.size();) {
    const auto [next, bytes] = first_character(text.substr(size));
    if (utf8proc_grapheme_break_stateful(last, next, &state)) break;
    last = next;
    size += bytes;
  }
  return text.substr(0, size);
}

}  // namespace

std::optional<CharacterMap> CharacterMap::from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  std::uint32_t trie_bytes = 0;
  if (size < 8) return std::nullopt;
  bytes.resize(size);
  std::memcpy(&trie_bytes, bytes.data(), 4);
  if (trie_bytes < 4 || trie_bytes % 4 != 0 || trie_bytes > bytes.size() - 4) return std::nullopt;
  CharacterMap map;
  map.units_.resize(trie_bytes / 4);
  std::memcpy(map.units_.data(), &bytes[4], trie_bytes);
  map.replacements_ = bytes.substr(4 + trie_bytes);
  constexpr std::uint32_t leaf = 1U << 31;
  for (const std::uint32_t unit : map.units_) {
    if (unit >= leaf && unit - leaf >= map.replacements_.size()) return std::nullopt;
  }
  return map;
}

std::optional<std::string_view> CharacterMap::replacement(std::string_view text) const {
  std::size_t node = offset_of(units_.front());
  for (const unsigned char byte : text) {
    node ^= byte;
    if (byte == 0 || node >= units_.size() || (units_[node] & 0x800000FF) != byte) break;
    const bool has_leaf = (units_[node] & 0x100) != 0;
    node ^= offset_of(units_[node]);
    if (!has_leaf) continue;
    const std::size_t start = node < units_.size() ? units_[node] & 0x7FFFFFFF : SIZE_MAX;
    if (start >= replacements_.size()) break;
    return &replacements_[start];
  }
  return std::nullopt;
}

// As the reference does it: a short grapheme is replaced whole, and another character by character.
std::string CharacterMap::apply(std::string_view text) const {
  std::string mapped;
  while (!text.empty()) {
    std::string_view grapheme = first_grapheme(text);
    text.remove_prefix(grapheme.size());
    if (const auto whole = grapheme.size() < 6 ? replacement(grapheme) : std::nullopt) {
      mapped += *whole;
      continue;
    }
    while (!grapheme.empty()) {
      const std::string_view character = grapheme.substr(0, first_character(grapheme).bytes);
      mapped += replacement(character).value_or(character);
      grapheme.remove_prefix(character.size());
    }
  }
  return mapped;
}

}  // namespace assay
