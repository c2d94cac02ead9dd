#pragma once

#include <memory>

#include "classifiers/embedders/embedder.h"
#include "classifiers/embedders/passages.h"

namespace assay {

// A classifier whose only cost is that of its embedder, which embeds no text twice.
class EmbeddingClassifier : public Classifier {
 public:
  bool is_free() const override { return !embedder_ || embedder_->is_local(); }
  bool retrains_for_free() const override { return true; }
  Usage take_overhead() override { return embedder_ ? embedder_->take_usage() : Usage{}; }

  std::optional<Forecast> forecast(std::span<const Query> queries) override {
    if (is_free()) return std::nullopt;
    embedder_->foresee(texts_of(queries));
    return Forecast{.usage = embedder_->take_usage()};
  }

 protected:
  Embedder* embedder() const { return embedder_.get(); }
  void use(std::unique_ptr<Embedder> embedder) { embedder_ = std::move(embedder); }

 private:
  std::unique_ptr<Embedder> embedder_;  // Null for a model that needs none.
};

}  // namespace assay
