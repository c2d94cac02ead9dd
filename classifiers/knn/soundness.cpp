#include "classifiers/knn/soundness.h"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// Far above all that training gives, and low enough that no product or sum of such overflows.
bool is_modest(double value) { return std::abs(value) < 1e9; }

bool all_modest(const auto& values) { return std::ranges::all_of(values, is_modest); }

// Vectors have unit length, and a feature's score stays below this too.
bool all_small(const auto& values) {
  return std::ranges::all_of(values, [](double value) { return std::abs(value) < 10; });
}

bool is_share(double value) { return value >= 0 && value <= 1; }

bool can_scale(const FeatureScale& scale) {
  return std::isfinite(scale.median) && std::isfinite(scale.mean) && std::isfinite(scale.spread) &&
         std::isfinite(scale.deviation) && scale.spread > 0 && scale.deviation > 0 &&
         is_share(scale.missing_share);
}

bool has_shape(const SparseRows& matrix, std::size_t rows, std::size_t columns) {
  const auto fits = [&](SparseEntry entry) {
    return entry.column < columns && is_modest(entry.value);
  };
  return matrix.size() == rows && matrix.columns == columns &&
         std::ranges::all_of(
             matrix.rows, [&](const SparseVector& row) { return std::ranges::all_of(row, fits); });
}

bool counts_agree(const TrainingSet& training) {
  Numbers sizes(training.label_names.size());
  for (const std::uint32_t label : training.labels) {
    if (label >= sizes.size()) return false;
    ++sizes[label];
  }
  return training.size() > 0 && training.ids.size() == training.size() &&
         sizes == training.label_sizes && std::ranges::min(sizes) > 0;
}

bool fits(const VectorModel& regression, const Space& space, std::size_t labels) {
  return regression.intercepts.size() == labels && all_modest(regression.intercepts) &&
         has_shape(regression.weights, space.columns(), labels);
}

bool fits(const Space& space, const TrainingSet& training) {
  const Vectors& dense = space.dense;
  const bool lexical = space.measure == Measure::lexical;
  const std::size_t rows = lexical ? space.sparse.vectors().size() : dense.size();
  if (space.measure > Measure::features || rows != training.size() ||
      (lexical && !dense.values.empty()) || space.centre.size() != dense.dimensions ||
      !all_small(dense.values) || !all_small(space.centre) ||
      !all_small(space.descriptions.values) || !is_share(space.unrelated) || space.unrelated == 1) {
    return false;
  }
  const std::size_t labels = training.label_names.size();
  const Vectors& descriptions = space.descriptions;
  if (descriptions.size() > 0 &&
      (descriptions.size() != labels || space.measure != Measure::dense ||
       descriptions.dimensions != dense.dimensions)) {
    return false;
  }
  return !space.vector_model || fits(*space.vector_model, space, labels);
}

bool fits(const Tagger& tagger, const std::vector<Space>& spaces) {
  const std::size_t labels = tagger.names.size();
  return tagger.thresholds.size() == labels &&
         tagger.vote_weights.size() == spaces.size() * labels && all_modest(tagger.vote_weights) &&
         std::ranges::equal(tagger.regressions, spaces,
                            [&](const VectorModel& regression, const Space& space) {
                              return fits(regression, space, labels);
                            });
}

bool fits(const MetaModel& meta_model, const std::vector<Space>& spaces) {
  const std::vector<Source>& sources = meta_model.features.sources;
  if (sources.empty() || sources.size() > spaces.size()) return false;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    if (sources[at].with_vector != spaces[at].vector_model.has_value() ||
        sources[at].with_descriptions != (spaces[at].descriptions.size() > 0) ||
        sources[at].with_local_fit != (spaces[at].measure == Measure::dense)) {
      return false;
    }
  }
  return meta_model.weights.size() == prior_weights(sources).size() &&
         all_modest(meta_model.weights) && meta_model.temperature > 0;
}

bool signs_fit(const Trained& trained) {
  const Signs& signs = trained.reading.signs;
  const auto is_label = [&](std::uint32_t label) {
    return label < trained.model.training.label_names.size();
  };
  // A text's vector is the embeddings of its passages, end to end.
  const std::size_t parts = trained.reading.views().passage_count;
  const bool vectors_fit =
      trained.is_dense() && !signs.texts.empty()
          ? signs.vectors.size() == signs.texts.size() && all_small(signs.vectors.values) &&
                parts * signs.vectors.dimensions == trained.model.spaces.front().dense.dimensions
          : signs.vectors.values.empty();
  return vectors_fit && signs.labels.size() == signs.texts.size() &&
         trained.model.meta_model.features.sources.front().with_signs == !signs.texts.empty() &&
         std::ranges::all_of(signs.labels, is_label) &&
         std::ranges::all_of(signs.fallbacks, is_label);
}

}  // namespace

bool is_sound(const Trained& trained) {
  const KnnModel& model = trained.model;
  const std::vector<Space>& spaces = model.spaces;
  const auto fits_training = [&](const Space& space) { return fits(space, model.training); };
  if (spaces.empty() || !counts_agree(model.training) ||
      !std::ranges::all_of(spaces, fits_training) ||
      std::ranges::adjacent_find(spaces, std::greater_equal(), &Space::measure) != spaces.end()) {
    return false;
  }
  const std::size_t feature_columns =
      spaces.back().measure == Measure::features ? spaces.back().columns() : 0;
  if (!std::ranges::all_of(trained.reading.scales.features, can_scale) ||
      standardise(trained.reading.scales, {}).dimensions != feature_columns)
    return false;
  if (model.tagger || trained.task.takes_sets())
    return model.tagger && trained.task.takes_sets() && fits(*model.tagger, spaces);
  return fits(model.meta_model, spaces) &&
         (!model.text_meta_model || fits(*model.text_meta_model, spaces)) && signs_fit(trained);
}

bool is_sound(std::span<const TermVocabulary> vocabularies, const SparseRows& vectors) {
  std::size_t terms = 0;
  for (const TermVocabulary& one : vocabularies) {
    if (one.terms.size() != one.rarities.size() || !all_modest(one.rarities) ||
        !is_modest(one.unknown_rarity))
      return false;
    terms += one.terms.size();
  }
  return has_shape(vectors, vectors.size(), terms);
}

}  // namespace assay
