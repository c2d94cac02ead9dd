#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

#include "corpus/splits.h"

namespace assay {

struct HashedText {
  std::vector<std::uint64_t> words;
  std::vector<std::uint32_t> line_ends;  // In words. No line is empty.
};

// Passages that many unrelated cases share, such as a CI platform's set-up or a mail's footer. A
// passage is a line, or a run of eight words. It is boilerplate if it occurs in four declared
// groups, or in four different texts whose labels disagree. Copies of one text agree in their
// label, so they never turn it into boilerplate.
class Boilerplate {
 public:
  // `texts` are those of `cases`. Of equal texts, all but one should be left empty.
  Boilerplate(const Cases& cases, std::span<const HashedText> texts);

  // The text's words, in order, without those in boilerplate.
  std::vector<std::uint64_t> own_words(const HashedText& text) const;

 private:
  std::unordered_set<std::uint64_t> passages_;
};

}  // namespace assay
