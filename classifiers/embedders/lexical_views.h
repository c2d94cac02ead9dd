#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/embedders/lexical.h"
#include "corpus/text_views.h"

namespace assay {

// Lexical vectors of each of a text's wordings, end to end. A dot product is the weighted mean of
// the similarities in each.
class LexicalViews {
 public:
  LexicalViews(std::span<const std::string_view> training_texts, const TextViews& views,
               std::size_t threads);

  // From what `vocabularies` gave with the same views.
  LexicalViews(std::vector<TermVocabulary> vocabularies, const TextViews& views,
               std::size_t threads);

  SparseRows embed(std::span<const std::string_view> texts) const;

  std::size_t terms() const;
  std::vector<TermVocabulary> vocabularies() const;

 private:
  struct View {
    TextViews::Wording wording;
    LexicalEmbedder embedder;
  };

  std::vector<View> views_;
  std::size_t threads_;
};

}  // namespace assay
