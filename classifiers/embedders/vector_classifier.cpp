#include "classifiers/embedders/vector_classifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/parallel.h"

namespace assay {

VectorClassifier::VectorClassifier(const Spec& spec, const Context& context)
    : kind_of_text_(kind_of_text(spec, context.task)),
      threads_(std::min(context.jobs, available_cores())) {
  if (spec.target != "lexical") use(make_embedder(spec, context));
}

std::vector<std::string> VectorClassifier::settings() {
  std::vector<std::string> keys = embedder_settings();
  keys.emplace_back("logs");
  return keys;
}

Identity VectorClassifier::identity() const {
  return {{"embedder", embedder() != nullptr ? embedder()->identity() : "lexical"},
          {"logs", fmt::format("{}", kind_of_text_ == Preprocessing::log_excerpt)}};
}

void VectorClassifier::classify(std::span<const Query> queries, const Deliver& deliver) {
  constexpr std::size_t step = 2048;
  prepare();
  for (std::size_t start = 0; start < queries.size(); start += step) {
    const std::size_t count = std::min(step, queries.size() - start);
    const TextVectors vectors = vectors_of(queries.subspan(start, count));
    std::vector<Verdict> verdicts(count);
    parallel_for(count, threads_, [&](std::size_t at) { verdicts[at] = verdict_on(vectors[at]); });
    for (std::size_t at = 0; at < count; ++at) deliver(start + at, std::move(verdicts[at]));
  }
}

void VectorClassifier::learn_terms(std::span<const std::string_view> texts) {
  if (embedder() == nullptr) lexical_.emplace(texts, text_views(kind_of_text_), threads_);
}

TextVectors VectorClassifier::vectors_of(std::span<const Query> queries) const {
  if (lexical_) return {.sparse = lexical_->embed(texts_of(queries))};
  return {.dense = embed_texts(queries, text_views(kind_of_text_), *embedder(), threads_)};
}

TextVectors VectorClassifier::vectors_of_labels(std::span<const std::string> texts) const {
  if (!lexical_) return {.dense = embed_whole(texts, text_views(kind_of_text_), *embedder())};
  return {.sparse = lexical_->embed(std::vector<std::string_view>(texts.begin(), texts.end()))};
}

}  // namespace assay
