#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classifiers/embedders/embedding_classifier.h"
#include "classifiers/embedders/lexical_views.h"
#include "support/numerics/row_view.h"

namespace assay {

// A vector a text, dense or sparse.
struct TextVectors {
  Vectors dense;
  SparseRows sparse;

  std::size_t columns() const { return dense.dimensions + sparse.columns; }
  RowView operator[](std::size_t row) const {
    return sparse.rows.empty() ? RowView(dense[row]) : RowView(sparse[row]);
  }
};

// A classifier that sees a text as one vector, from the embedder that its SPEC names or `lexical`.
class VectorClassifier : public EmbeddingClassifier {
 public:
  VectorClassifier(const Spec& spec, const Context& context);

  Identity identity() const override;
  void classify(std::span<const Query> queries, const Deliver& deliver) final;

  // The SPEC keys that it reads.
  static std::vector<std::string> settings();

 protected:
  virtual void prepare() {}  // Comes before each round of verdicts.
  virtual Verdict verdict_on(RowView vector) const = 0;

  // Comes before any vector is asked for, since lexical ones depend on these texts.
  void learn_terms(std::span<const std::string_view> texts);

  TextVectors vectors_of(std::span<const Query> queries) const;
  TextVectors vectors_of_labels(std::span<const std::string> texts) const;

  std::size_t threads() const { return threads_; }

 private:
  Preprocessing kind_of_text_;
  std::size_t threads_;
  std::optional<LexicalViews> lexical_;
};

}  // namespace assay
