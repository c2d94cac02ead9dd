#pragma once

#include <cstddef>
#include <span>

#include "support/numerics/rows.h"

namespace assay {

// Refers to a vector, sparse or dense, for code that serves both.
class RowView {
 public:
  RowView(const SparseVector& sparse) : sparse_(&sparse) {}
  RowView(std::span<const float> dense) : dense_(dense) {}

  std::span<const float> dense() const { return dense_; }  // Empty for a sparse one.

  float dot(std::span<const float> other) const;
  float squared_norm() const;

  // Starts to bring a dense vector into the cache.
  void prefetch() const;

  // sums += factor * this.
  void add_to(std::span<float> sums, float factor) const;

  // Calls `visit(column, value)` for each stored entry.
  void for_each(const auto& visit) const {
    if (sparse_ != nullptr) {
      for (const auto [column, value] : *sparse_) visit(column, value);
    }
    for (std::size_t column = 0; column < dense_.size(); ++column) visit(column, dense_[column]);
  }

 private:
  const SparseVector* sparse_ = nullptr;
  std::span<const float> dense_;
};

}  // namespace assay
