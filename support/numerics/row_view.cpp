#include "support/numerics/row_view.h"

#include "support/numerics/kernels/kernels.h"

namespace assay {
namespace {

const Kernels& row_kernels() {
  static const Kernels& kernels = fastest_kernels();
  return kernels;
}

}  // namespace

float RowView::dot(std::span<const float> other) const {
  if (sparse_ != nullptr) return assay::dot(*sparse_, other);
  return row_kernels().dot(dense_.data(), other.data(), dense_.size());
}

float RowView::squared_norm() const {
  float sum = 0;
  for_each([&](std::size_t /*column*/, float value) { sum += value * value; });
  return sum;
}

void RowView::prefetch() const {
  for (std::size_t at = 0; at < dense_.size(); at += panel_width) __builtin_prefetch(&dense_[at]);
}

void RowView::add_to(std::span<float> sums, float factor) const {
  if (sparse_ != nullptr) return add_scaled(sums, factor, *sparse_);
  row_kernels().add_scaled(sums.data(), factor, dense_.data(), dense_.size());
}

}  // namespace assay
