#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// SentencePiece's normalisation: a double-array trie from characters to their replacements.
// SentencePiece's own library trusts the trie's offsets, so a damaged file would crash it.
class CharacterMap {
 public:
  // From tokenizer.json's "precompiled_charsmap". Nothing if it is damaged.
  static std::optional<CharacterMap> from_base64(std::string_view text);

  std::string apply(std::string_view text) const;

 private:
  // That of the shortest start of `text` that has one.
  std::optional<std::string_view> replacement(std::string_view text) const;

  std::vector<std::uint32_t> units_;
  std::string replacements_;  // Each ends in a zero byte.
};

}  // namespace assay
