#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>

#include "classifiers/tokenisers/vocabulary.h"

namespace assay {

// Gives the ids that Hugging Face's tokenizers give.
class Tokeniser {
 public:
  explicit Tokeniser(Vocabulary vocabulary);

  const Vocabulary& vocabulary() const { return vocabulary_; }

  // All of the text, without special tokens round it.
  TokenIds encode(std::string_view text) const;

  bool continues_a_word(std::int32_t id) const;

  // A hash of everything that can change an id of one text.
  std::string digest() const;

 private:
  const WholeToken* whole_token_at(std::string_view rest) const;

  Vocabulary vocabulary_;
  std::bitset<256> starts_a_whole_token_;
};

}  // namespace assay
