#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "classifiers/embedders/embedder.h"
#include "classifiers/embedders/lexical_views.h"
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

// By label, comparable with the dense points. None unless the task describes every one of `labels`.
Vectors embed_descriptions(const Task& task, std::span<const std::string> labels,
                           const TextViews& views, Embedder& embedder);

std::vector<std::string_view> texts_of(std::span<const Query> queries);

}  // namespace assay
