#include "classifiers/embedders/dense_search.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "support/numerics/kernels/kernels.h"
#include "support/parallel.h"

namespace assay {
namespace {

// A block of stored rows stays in the second-level cache while a group's panels of queries pass.
constexpr std::size_t rows_a_block = 144;
constexpr std::size_t most_panels_a_group = 32;
constexpr std::size_t fewest_rows_a_share = 4096;
constexpr std::size_t most_queries_to_screen = 3;
constexpr float infinity = std::numeric_limits<float>::infinity();

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

Range share_of(std::size_t count, std::size_t share, std::size_t shares) {
  return {count * share / shares, count * (share + 1) / shares};
}

// The nearest rows so far for one query. Rows come in rising order, so a tie never displaces.
class Nearest {
 public:
  Nearest(std::size_t count, std::span<const std::uint32_t> barred)
      : count_(count), barred_(barred.begin(), barred.end()) {
    std::ranges::sort(barred_);
  }

  // Takes a row that is above the bar, and raises the bar when it can.
  void offer(Match match, float& bar) {
    if (std::ranges::binary_search(barred_, match.row)) return;
    matches_.push_back(match);
    if (matches_.size() < 2 * count_) return;
    std::ranges::nth_element(matches_, matches_.begin() + count_ - 1, is_nearer);
    matches_.resize(count_);
    bar = matches_.back().similarity;
  }

  const Matches& candidates() const { return matches_; }

 private:
  std::size_t count_;
  std::vector<std::uint32_t> barred_;
  Matches matches_;
};

// Up to a panel of queries, as its columns.
class QueryPanel {
 public:
  QueryPanel(const Vectors& queries, Range range, const DenseSearchOptions& options)
      : columns_(queries.dimensions) {
    std::ranges::fill(bars_.column, infinity);
    for (std::size_t column = 0; column < range.size(); ++column) {
      const std::size_t query = range.begin + column;
      const std::span<const float> values = queries[query];
      for (std::size_t k = 0; k < values.size(); ++k) columns_[k].column[column] = values[k];
      queries_.push_back(values.data());
      bars_.column[column] = -infinity;
      nearest_.emplace_back(options.count, query < options.barred.size()
                                               ? options.barred[query]
                                               : std::span<const std::uint32_t>());
    }
  }

  // A nearly empty panel would waste the product, so its queries first screen the rows.
  void meet(const Vectors& stored, Range block, const Kernels& kernels) {
    if (queries_.size() > most_queries_to_screen) return score(stored, block, kernels);
    float ceilings[most_queries_to_screen][rows_a_block];
    for (std::size_t column = 0; column < queries_.size(); ++column) {
      kernels.dot_ceilings(stored[block.begin].data(), block.size(), stored.dimensions,
                           queries_[column], ceilings[column]);
    }
    for (std::size_t row = block.begin; row < block.end; ++row) {
      bool hopeless = true;
      for (std::size_t column = 0; column < queries_.size(); ++column) {
        hopeless = hopeless && ceilings[column][row - block.begin] <= bars_.column[column];
      }
      if (!hopeless) score(stored, {row, row + 1}, kernels);
    }
  }

  const std::vector<Nearest>& nearest() const { return nearest_; }

 private:
  void score(const Vectors& stored, Range block, const Kernels& kernels) {
    PanelRow scores[rows_a_block];
    kernels.multiply({.left = stored[block.begin].data(),
                      .rows = block.size(),
                      .depth = stored.dimensions,
                      .row_stride = stored.dimensions,
                      .right = columns_.data(),
                      .out = scores});
    for (std::size_t at = 0;; ++at) {
      at += kernels.first_above(scores + at, block.size() - at, bars_);
      if (at == block.size()) return;
      const auto row = static_cast<std::uint32_t>(block.begin + at);
      for (std::size_t column = 0; column < nearest_.size(); ++column) {
        const float score = scores[at].column[column];
        if (score > bars_.column[column])
          nearest_[column].offer({row, score}, bars_.column[column]);
      }
    }
  }

  PanelRow bars_{};
  std::vector<const float*> queries_;
  std::vector<PanelRow> columns_;
  std::vector<Nearest> nearest_;
};

Matches best_of(Matches candidates, std::size_t count) {
  std::ranges::sort(candidates, is_nearer);
  return {candidates.begin(), candidates.begin() + std::min(count, candidates.size())};
}

// Sets `found` for the queries of some panels, among some of the rows.
void search_part(const Vectors& stored, Range rows, const Vectors& queries, Range panels,
                 const DenseSearchOptions& options, std::vector<Matches>& found) {
  const Kernels& kernels = fastest_kernels();
  std::vector<QueryPanel> group;
  for (std::size_t panel = panels.begin; panel < panels.end; ++panel) {
    const std::size_t first = panel * panel_width;
    group.emplace_back(queries, Range{first, std::min(first + panel_width, queries.size())},
                       options);
  }
  for (std::size_t row = rows.begin; row < rows.end; row += rows_a_block) {
    const Range block{row, std::min(row + rows_a_block, rows.end)};
    for (QueryPanel& panel : group) panel.meet(stored, block, kernels);
  }
  std::size_t query = panels.begin * panel_width;
  for (const QueryPanel& panel : group) {
    for (const Nearest& one : panel.nearest())
      found[query++] = best_of(one.candidates(), options.count);
  }
}

}  // namespace

std::vector<Matches> search_dense(const Vectors& stored, const Vectors& queries,
                                  const DenseSearchOptions& options) {
  if (stored.size() == 0 || queries.size() == 0 || options.count == 0) {
    return std::vector<Matches>(queries.size());
  }
  if (stored.dimensions != queries.dimensions) {
    throw std::invalid_argument("stored vectors and queries differ in their dimensions");
  }
  DenseSearchOptions bounded = options;
  bounded.count = std::min(options.count, stored.size());

  // Threads take groups of queries. With too few queries for that, they share the rows as well.
  const std::size_t threads = options.threads == 0 ? available_cores() : options.threads;
  const std::size_t panels = panels_for(queries.size());
  const std::size_t groups = (panels + most_panels_a_group - 1) / most_panels_a_group;
  const std::size_t shares =
      groups >= 4 * threads
          ? 1
          : std::clamp<std::size_t>(stored.size() / fewest_rows_a_share, 1, threads);
  std::vector found(shares, std::vector<Matches>(queries.size()));
  parallel_for(groups * shares, threads, [&](std::size_t part) {
    const std::size_t share = part % shares;
    search_part(stored, share_of(stored.size(), share, shares), queries,
                share_of(panels, part / shares, groups), bounded, found[share]);
  });

  for (std::size_t query = 0; shares > 1 && query < queries.size(); ++query) {
    Matches all;
    for (const auto& share : found) all.insert(all.end(), share[query].begin(), share[query].end());
    found[0][query] = best_of(std::move(all), bounded.count);
  }
  return std::move(found[0]);
}

}  // namespace assay
