#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "classifiers/embedders/lexical_views.h"
#include "classifiers/embedders/passages.h"
#include "classifiers/knn/features.h"
#include "classifiers/knn/signs.h"
#include "classifiers/knn/space.h"

namespace assay {

// What was learnt from the training cases about how to turn a case into vectors.
struct Reading {
  Preprocessing kind_of_text = Preprocessing::none;
  std::optional<LexicalViews> lexical;
  FeatureScales scales;  // Empty if no features are used.
  Signs signs;

  const TextViews& views() const { return text_views(kind_of_text); }
};

// Dense, lexical and then features: those of them that are used. `embedder` may be null.
std::vector<Points> points_of(std::span<const Query> queries, const Reading& reading,
                              Embedder* embedder, std::size_t threads);

// The same for what is said of each label, which has no features.
std::vector<Points> points_of_labels(std::span<const std::string> texts, const Reading& reading,
                                     Embedder* embedder);

}  // namespace assay
