#include "classifiers/embedders/passages.h"

#include <cmath>

#include "support/parallel.h"

namespace assay {
namespace {

Vectors embed_passages(std::span<const std::string_view> passages, std::size_t count,
                       Embedder& embedder) {
  Vectors vectors = embedder.embed(passages);
  for (float& value : vectors.values) value *= std::sqrt(1 / static_cast<float>(count));
  vectors.dimensions *= count;
  return vectors;
}

}  // namespace

Preprocessing kind_of_text(const Spec& spec, const Task& task) {
  const bool logs = spec.flag("logs").value_or(task.preprocessing == Preprocessing::log_excerpt);
  return logs ? Preprocessing::log_excerpt : Preprocessing::none;
}

std::vector<std::string_view> texts_of(std::span<const Query> queries) {
  std::vector<std::string_view> texts;
  texts.reserve(queries.size());
  for (const Query& query : queries) texts.push_back(query.text);
  return texts;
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

Vectors embed_whole(std::span<const std::string> texts, const TextViews& views,
                    Embedder& embedder) {
  std::vector<std::string_view> passages;
  for (const std::string& text : texts) passages.insert(passages.end(), views.passage_count, text);
  return embed_passages(passages, views.passage_count, embedder);
}

}  // namespace assay
