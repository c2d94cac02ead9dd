#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/encoder/encoder.h"
#include "support/text/name_table.h"

namespace assay {

// A tokeniser's pieces, by id and by text.
class Pieces {
 public:
  // Of two ids with one text, the higher is found.
  explicit Pieces(std::vector<std::string> texts);

  std::size_t size() const { return texts_.size(); }
  std::size_t longest() const { return longest_; }  // In bytes.
  const std::string& operator[](std::size_t id) const { return texts_[id]; }

  std::optional<std::int32_t> find(std::string_view text) const {
    const std::optional<std::uint32_t> number = table_.find(text);
    return number ? std::optional(ids_[*number]) : std::nullopt;
  }

 private:
  std::vector<std::string> texts_;
  NameTable table_;
  std::vector<std::int32_t> ids_;  // By number in `table_`.
  std::size_t longest_ = 0;
};

// One way to cut a text into pieces: WordPiece, byte-level BPE or Unigram.
class Subwords {
 public:
  virtual ~Subwords() = default;

  virtual std::string normalised(std::string_view text) const { return std::string(text); }

  // For a normalised text without whole tokens, which `is_first` if none came before it.
  virtual void add_ids(std::string_view text, bool is_first, TokenIds& ids) const = 0;

  virtual bool continues_a_word(std::string_view piece) const = 0;

  // All but the pieces that can change an id.
  virtual std::string settings() const = 0;
};

// A token that is found whole in a text before the rest is cut up, as [SEP] is.
struct WholeToken {
  std::string text;
  std::int32_t id = 0;
  bool takes_space_before = false;
  bool takes_space_after = false;
  bool is_normalised = false;  // Whether it is looked for after normalising, as an added word is.
};

struct Vocabulary {
  std::unique_ptr<const Pieces> pieces;
  std::unique_ptr<const Subwords> subwords;  // Refers to the pieces.
  std::vector<WholeToken> whole_tokens;
  std::int32_t opening = 0;    // [CLS] or <s>
  std::int32_t closing = 0;    // [SEP] or </s>
  std::size_t separators = 1;  // Closing tokens between the texts of a pair.
  bool has_second_type = true;
  std::size_t max_tokens = SIZE_MAX;  // As the tokeniser's files state it.
  bool cuts_the_start = false;        // Of a text that is too long.
};

}  // namespace assay
