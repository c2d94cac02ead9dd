#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "corpus/splits.h"
#include "support/numerics/minhash.h"

namespace assay {

constexpr double default_similarity = 0.8;

// Which texts are the same, or nearly. A text is the set of its words and pairs of adjacent words.
// Two are nearly the same if those sets reach the threshold in Jaccard similarity, both with the
// boilerplate and without it. Cases are named by their place in the list.
class Likeness {
 public:
  Likeness(Cases cases, double threshold);

  const Cases& cases() const { return cases_; }
  bool are_logs() const { return are_logs_; }

  // A blank text is like no other.
  bool is_blank(std::size_t at) const { return whole_[same_text_[at]].empty(); }

  // The first case with this one's text.
  std::size_t same_text(std::size_t at) const { return same_text_[at]; }

  double similarity(std::size_t a, std::size_t b) const;

  // For each case, the first that a chain of nearly equal texts joins it to.
  std::vector<std::size_t> clusters() const;

  // For each case, one of a lower side with the same text, or else nearly the same.
  std::vector<std::optional<std::size_t>> twins_across(std::span<const std::uint8_t> sides) const;

 private:
  SimilaritySearch search() const;

  Cases cases_;
  double threshold_;
  bool are_logs_;
  std::vector<std::size_t> same_text_;
  std::vector<std::size_t> same_words_;

  // These are filled for the first case of each text alone.
  std::vector<TokenSet> whole_;
  std::vector<TokenSet> own_;  // Without boilerplate, unless the text is `bare_`.
  std::vector<char> bare_;     // Whether it has next to nothing but boilerplate.
};

}  // namespace assay
