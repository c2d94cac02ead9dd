#include "classifiers/knn/reading.h"

#include <cmath>

#include "support/parallel.h"

namespace assay {
namespace {

// The embeddings of each text's `count` passages, end to end, so that a dot product is the mean of
// their cosines.
Vectors embed_passages(std::span<const std::string_view> passages, std::size_t count,
                       Embedder& embedder) {
  Vectors vectors = embedder.embed(passages);
  for (float& value : vectors.values) value *= std::sqrt(1 / static_cast<float>(count));
  vectors.dimensions *= count;
  return vectors;
}

Vectors embed_texts(std::span<const Query> queries, const TextViews& views, Embedder& embedder,
                    std::size_t threads) {
  if (views.passages == nullptr) return embedder.embed(texts_of(queries));
  std::vector<std::vector<std::string>> by_text(queries.size());
  parallel_for(queries.size(), threads,
               [&](std::size_t at) { by_text[at] = views.passages(queries[at].text); });
  std::vector<std::string_view> passages;
  for (const std::vector<std::string>& own : by_text)
    passages.insert(passages.end(), own.begin(), own.end());
  return embed_passages(passages, views.passage_count, embedder);
}

}  // namespace

Vectors embed_descriptions(const Task& task, std::span<const std::string> labels,
                           const TextViews& views, Embedder& embedder) {
  std::vector<std::string_view> texts;
  for (const std::string& name : labels) {
    const Label* label = task.find_label(name);
    if (label == nullptr || label->description.empty()) return {};
    texts.insert(texts.end(), views.passage_count, label->description);
  }
  return embed_passages(texts, views.passage_count, embedder);
}

std::vector<std::string_view> texts_of(std::span<const Query> queries) {
  std::vector<std::string_view> texts;
  texts.reserve(queries.size());
  for (const Query& query : queries) texts.push_back(query.text);
  return texts;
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
