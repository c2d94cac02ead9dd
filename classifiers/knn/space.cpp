#include "classifiers/knn/space.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classifiers/embedders/dense_search.h"
#include "classifiers/knn/evidence.h"
#include "support/hash.h"

namespace assay {
namespace {

using Barred = std::span<const std::span<const std::uint32_t>>;

// The similarity that a tenth of random pairs stay under. It differs widely between models.
float unrelated_similarity(const Vectors& vectors) {
  constexpr std::size_t pairs = 2000;
  constexpr float most = 0.85F;
  const std::size_t count = vectors.size();
  if (count < 2) return 0;
  std::vector<float> similarities;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const std::size_t first = mix(2 * pair) % count;
    const std::size_t second = (first + 1 + mix(2 * pair + 1) % (count - 1)) % count;
    similarities.push_back(RowView(vectors[first]).dot(vectors[second]));
  }
  std::ranges::sort(similarities);
  return std::clamp(similarities[pairs / 10], 0.0F, most);
}

Vectors with_last_column(const Vectors& vectors, const auto& value_for) {
  Vectors wider{.dimensions = vectors.dimensions + 1};
  for (std::size_t row = 0; row < vectors.size(); ++row) {
    wider.values.insert(wider.values.end(), vectors[row].begin(), vectors[row].end());
    wider.values.push_back(value_for(RowView(vectors[row])));
  }
  return wider;
}

// The similarity is exp(-distance²). The nearest row has the largest row·query - row²/2.
std::vector<Matches> search_by_distance(const Vectors& stored, const Vectors& queries,
                                        const DenseSearchOptions& options) {
  std::vector<Matches> found =
      search_dense(with_last_column(stored, [](RowView row) { return -row.squared_norm() / 2; }),
                   with_last_column(queries, [](RowView) { return 1.0F; }), options);
  for (std::size_t at = 0; at < found.size(); ++at) {
    const float squared_norm = RowView(queries[at]).squared_norm();
    for (Match& match : found[at]) {
      match.similarity = std::exp(std::min(2 * match.similarity - squared_norm, 0.0F));
    }
  }
  return found;
}

std::vector<Matches> search_vectors(const Space& space, const Vectors& queries, Barred barred,
                                    std::size_t threads) {
  if (queries.size() == 0) return {};
  const DenseSearchOptions options{
      .count = searched_neighbours, .barred = barred, .threads = threads};
  return space.measure == Measure::features ? search_by_distance(space.dense, queries, options)
                                            : search_dense(space.dense, queries, options);
}

}  // namespace

Space make_space(Points training) {
  Space space{.measure = training.measure,
              .dense = std::move(training.dense),
              .sparse = SparseIndex(std::move(training.sparse))};
  const Vectors& dense = space.dense;
  if (space.measure == Measure::dense) space.unrelated = unrelated_similarity(dense);
  space.centre.resize(dense.dimensions);
  for (std::size_t row = 0; row < dense.size(); ++row) {
    RowView(dense[row]).add_to(space.centre, 1 / static_cast<float>(dense.size()));
  }
  return space;
}

std::vector<Matches> search(const Space& space, const Points& points, std::size_t threads) {
  if (space.measure != Measure::lexical) return search_vectors(space, points.dense, {}, threads);
  std::vector<SparseQuery> queries;
  queries.reserve(points.sparse.size());
  for (const SparseVector& vector : points.sparse.rows) queries.push_back({.vector = &vector});
  return space.sparse.search(queries, {.count = searched_neighbours, .threads = threads});
}

std::vector<Matches> search_within(const Space& space, const TrainingSet& training,
                                   const Numbers& cases, std::size_t threads) {
  if (space.measure == Measure::lexical) {
    std::vector<SparseQuery> queries;
    for (const std::uint32_t at : cases) {
      queries.push_back({&space.sparse.vectors()[at], training.members[training.groups[at]]});
    }
    return space.sparse.search(queries, {.count = searched_neighbours, .threads = threads});
  }
  Vectors queries{.dimensions = space.dense.dimensions};
  queries.values.reserve(cases.size() * queries.dimensions);
  std::vector<std::span<const std::uint32_t>> barred;
  for (const std::uint32_t at : cases) {
    queries.values.insert(queries.values.end(), space.dense[at].begin(), space.dense[at].end());
    barred.emplace_back(training.members[training.groups[at]]);
  }
  return search_vectors(space, queries, barred, threads);
}

std::vector<double> description_leads(const Space& space, RowView vector,
                                      const Numbers& shortlist) {
  std::vector<double> leads;
  for (const std::uint32_t label : shortlist) {
    const std::span<const float> description = space.descriptions[label];
    leads.push_back(vector.dot(description) - RowView(description).dot(space.centre));
  }
  return leads;
}

RegressionRows::RegressionRows(const Space& space, Vectors dense, const SparseRows& sparse)
    : centred_(std::move(dense)), rows_(sparse.rows.begin(), sparse.rows.end()) {
  const float scale = 1 / std::sqrt(1 - space.unrelated);
  for (std::size_t row = 0; row < centred_.size(); ++row) {
    RowView(std::span(space.centre)).add_to(centred_[row], -1);
    for (float& value : centred_[row]) value *= scale;
    rows_.emplace_back(std::as_const(centred_)[row]);
  }
}

}  // namespace assay
