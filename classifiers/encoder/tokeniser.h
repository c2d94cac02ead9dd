#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/encoder/encoder.h"
#include "classifiers/encoder/words.h"
#include "support/text/name_table.h"

namespace assay {

// A token that is found whole in a text before it is split into words, as [SEP] is.
struct WholeToken {
  std::string text;
  std::int32_t id = 0;
};

struct Vocabulary {
  std::vector<std::string> pieces;  // By id.
  std::vector<WholeToken> whole_tokens;
  WordRules rules;
  std::string continuation = "##";
  std::size_t longest_word = 100;  // In characters. A longer one is unknown.
  std::int32_t unknown = 0;
  std::int32_t opening = 0;  // [CLS]
  std::int32_t closing = 0;  // [SEP]
};

// WordPiece, with the ids that Hugging Face's tokenizers give.
class Tokeniser {
 public:
  explicit Tokeniser(Vocabulary vocabulary);

  const Vocabulary& vocabulary() const { return vocabulary_; }

  // All of the text, without [CLS] and [SEP].
  TokenIds encode(std::string_view text) const;

  bool continues_a_word(std::int32_t id) const;

  // A hash of everything that can change an id.
  std::string digest() const;

 private:
  const WholeToken* whole_token_at(std::string_view rest) const;
  void add_word(std::string_view word, TokenIds& ids) const;

  Vocabulary vocabulary_;
  NameTable pieces_;
  std::vector<std::int32_t> piece_ids_;  // By number in `pieces_`.
  std::size_t longest_piece_ = 0;
  std::bitset<256> starts_a_whole_token_;
};

}  // namespace assay
