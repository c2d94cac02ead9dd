#include "classifiers/knn/reading.h"

namespace assay {

std::vector<Points> points_of_labels(std::span<const std::string> texts, const Reading& reading,
                                     Embedder* embedder) {
  std::vector<Points> points;
  if (embedder != nullptr) {
    points.push_back({.dense = embed_whole(texts, reading.views(), *embedder)});
  }
  if (reading.lexical) {
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    points.push_back({.measure = Measure::lexical, .sparse = reading.lexical->embed(views)});
  }
  return points;
}

std::vector<Points> points_of(std::span<const Query> queries, const Reading& reading,
                              Embedder* embedder, std::size_t threads) {
  std::vector<Points> points;
  if (embedder != nullptr) {
    points.push_back({.measure = Measure::dense,
                      .dense = embed_texts(queries, reading.views(), *embedder, threads)});
  }
  if (reading.lexical) {
    points.push_back(
        {.measure = Measure::lexical, .sparse = reading.lexical->embed(texts_of(queries))});
  }
  if (!reading.scales.features.empty()) {
    points.push_back({.measure = Measure::features, .dense = standardise(reading.scales, queries)});
  }
  return points;
}

}  // namespace assay
