#include "classifiers/embedders/sparse_index.h"

#include <algorithm>
#include <utility>

#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t queries_a_batch = 64;
constexpr std::size_t candidates_a_match = 2;

void keep_nearest(Matches& matches, std::size_t count) {
  if (matches.size() < count) return;
  std::ranges::nth_element(matches, matches.begin() + count - 1, is_nearer);
  matches.resize(count);
}

Matches best_rows(std::span<const float> scores, std::size_t count) {
  Matches best;
  best.reserve(2 * count);
  float bar = 0;
  for (std::uint32_t row = 0; row < scores.size(); ++row) {
    if (scores[row] <= bar) continue;
    best.push_back({row, scores[row]});
    if (best.size() < 2 * count) continue;
    keep_nearest(best, count);
    bar = best.back().similarity;
  }
  keep_nearest(best, count);
  return best;
}

// The working memory of one thread.
class Searcher {
 public:
  Searcher(const SparseRows& vectors, const SparseRows& postings, const SearchOptions& options)
      : vectors_(vectors), postings_(postings), options_(options), scores_(vectors.size()) {}

  Matches search(const SparseQuery& query) {
    const bool exact = score_rows(*query.vector);
    for (const std::uint32_t row : query.barred) scores_[row] = 0;
    Matches matches = best_rows(scores_, options_.count * (exact ? 1 : candidates_a_match));
    if (!exact) score_in_full(*query.vector, matches);
    std::ranges::sort(matches, is_nearer);
    return {matches.begin(), matches.begin() + std::min(matches.size(), options_.count)};
  }

 private:
  // Returns whether every column was read.
  bool score_rows(SparseVector query) {
    std::ranges::fill(scores_, 0.0F);
    std::ranges::sort(query, {}, [&](const SparseEntry& entry) {
      return (std::uint64_t{postings_[entry.column].size()} << 32) | entry.column;
    });
    // Picking the best rows takes a pass over all of them, so a few more passes come cheap.
    const std::size_t budget = std::max(options_.effort * query.size(), 2 * scores_.size());
    std::size_t read = 0;
    for (const auto [column, value] : query) {
      read += postings_[column].size();
      if (read > budget) return false;
      add_scaled(scores_, value, postings_[column]);
    }
    return true;
  }

  void score_in_full(const SparseVector& query, Matches& matches) {
    spread_query_.resize(vectors_.columns);
    for (const auto [column, value] : query) spread_query_[column] = value;
    for (Match& match : matches) match.similarity = dot(vectors_[match.row], spread_query_);
    for (const SparseEntry& entry : query) spread_query_[entry.column] = 0;
  }

  const SparseRows& vectors_;
  const SparseRows& postings_;
  const SearchOptions& options_;
  std::vector<float> scores_;
  std::vector<float> spread_query_;
};

}  // namespace

SparseIndex::SparseIndex(SparseRows vectors)
    : vectors_(std::move(vectors)), postings_(transpose(vectors_)) {}

std::vector<Matches> SparseIndex::search(std::span<const SparseQuery> queries,
                                         const SearchOptions& options) const {
  std::vector<Matches> found(queries.size());
  if (options.count == 0) return found;
  const std::size_t batches = (queries.size() + queries_a_batch - 1) / queries_a_batch;
  parallel_for(batches, options.threads, [&](std::size_t batch) {
    Searcher searcher(vectors_, postings_, options);
    const std::size_t end = std::min(queries.size(), (batch + 1) * queries_a_batch);
    for (std::size_t index = batch * queries_a_batch; index < end; ++index) {
      found[index] = searcher.search(queries[index]);
    }
  });
  return found;
}

}  // namespace assay
