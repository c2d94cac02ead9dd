#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace assay {

// Dense vectors, row after row.
struct Vectors {
  std::size_t dimensions = 0;
  std::vector<float> values;

  std::size_t size() const { return dimensions == 0 ? 0 : values.size() / dimensions; }

  std::span<float> operator[](std::size_t row) {
    return std::span(values).subspan(row * dimensions, dimensions);
  }
  std::span<const float> operator[](std::size_t row) const {
    return std::span(values).subspan(row * dimensions, dimensions);
  }
};

}  // namespace assay
