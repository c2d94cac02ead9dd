#include "classifiers/zero_shot/zero_shot.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/vector_classifier.h"
#include "classifiers/label_texts.h"
#include "support/numerics/softmax.h"
#include "support/text/text.h"

namespace assay {
namespace {

// The scale of cosines with which sentence-transformers trains its models.
constexpr double cosine_scale = 20;

class ZeroShot : public VectorClassifier {
 public:
  ZeroShot(const Spec& spec, const Context& context) : VectorClassifier(spec, context) {
    if (context.task.takes_sets())
      throw spec.error("it gives the one nearest label, and a case may have several",
                       {"use knn, which also reads the labels' names, or a language model"});
    std::vector<std::string> wordless;
    for (const Label& label : context.task.labels) {
      // No text resembles "none of these".
      if (label.name == context.task.abstain) continue;
      labels_.push_back(label.name);
      texts_.push_back(label_text(context.task, label.name));
      if (texts_.back().empty()) wordless.push_back(label.name);
    }
    if (wordless.empty() && !labels_.empty()) return;
    throw spec.error("it goes by what labels say, and these are no words: " + join_some(wordless),
                     {"name them, as in --label-map 0=negative, or describe them in a task file"});
  }

  Identity identity() const override {
    Identity identity = VectorClassifier::identity();
    identity["method"] = "1";
    return identity;
  }

 private:
  void prepare() override {
    if (!by_column_.rows.empty()) return;
    learn_terms(std::vector<std::string_view>(texts_.begin(), texts_.end()));
    const TextVectors vectors = vectors_of_labels(texts_);
    by_column_.rows.resize(vectors.columns());
    for (std::uint32_t label = 0; label < labels_.size(); ++label) {
      vectors[label].for_each([&](std::size_t column, float value) {
        by_column_.rows[column].push_back({label, value});
      });
    }
  }

  Verdict verdict_on(RowView vector) const override {
    std::vector<float> cosines(labels_.size());
    vector.for_each(
        [&](std::size_t column, float value) { add_scaled(cosines, value, by_column_[column]); });
    if (std::ranges::count(cosines, 0.0F) == std::ssize(cosines)) {
      return {.explanation = "The text has nothing in common with any label."};
    }
    std::vector<double> chances;
    for (const float cosine : cosines) chances.push_back(cosine_scale * cosine);
    softmax(chances);
    Verdict verdict = likeliest_verdict(labels_, chances);
    const auto nearest = std::ranges::max_element(cosines);
    verdict.explanation = fmt::format("It is nearest to \"{}\" (similarity {:.2f}).",
                                      texts_[nearest - cosines.begin()], *nearest);
    return verdict;
  }

  std::vector<std::string> labels_;
  std::vector<std::string> texts_;  // By label.
  SparseRows by_column_;            // The labels' vectors, transposed.
};

}  // namespace

Kind zero_shot_kind() {
  return {.name = "zero-shot",
          .usage = "zero-shot[:EMBEDDER]     the nearest label name or description; no training",
          .settings = VectorClassifier::settings(),
          .make = [](const Spec& spec,
                     const Context& context) { return std::make_unique<ZeroShot>(spec, context); },
          .idle_setting = idle_embedder_setting};
}

}  // namespace assay
