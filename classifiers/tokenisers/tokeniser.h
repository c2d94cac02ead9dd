#pragma once

#include <array>
#include <cstdint>
#include <functional>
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
  // Whole tokens by their first byte, the longest first.
  using Finder = std::array<std::vector<WholeToken>, 256>;

  // Adds the ids of the tokens that `finder` has, and gives what lies between them to `add_rest`.
  static void add_tokens(std::string_view text, const Finder& finder, TokenIds& ids,
                         const std::function<void(std::string_view)>& add_rest);

  Vocabulary vocabulary_;
  Finder as_written_;
  Finder normalised_;
};

}  // namespace assay
