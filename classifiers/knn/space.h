#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "classifiers/embedders/sparse_index.h"
#include "classifiers/knn/vector_model.h"
#include "support/numerics/vectors.h"

namespace assay {

// One way to tell how alike two cases are.
enum class Measure : std::uint8_t { dense, lexical, features };

// A vector for each case: sparse ones for the lexical measure, else dense ones.
struct Points {
  Measure measure = Measure::dense;
  Vectors dense;
  SparseRows sparse;
};

// The training cases under one measure.
struct Space {
  Measure measure = Measure::dense;
  Vectors dense;
  SparseIndex sparse{{}};
  float unrelated = 0;        // The similarity of cases that have little in common.
  std::vector<float> centre;  // Of the dense vectors.
  Vectors descriptions;       // By label, if what is said of the labels fits their cases.
  std::optional<VectorModel> vector_model;
  double c = 0;

  std::size_t columns() const {
    return measure == Measure::lexical ? sparse.vectors().columns : dense.dimensions;
  }
};

Space make_space(Points training);

// The nearest training cases to each of `points`.
std::vector<Matches> search(const Space& space, const Points& points, std::size_t threads);

// The nearest to each of the training `cases`, outside its own group.
std::vector<Matches> search_within(const Space& space, const TrainingSet& training,
                                   const Numbers& cases, std::size_t threads);

// By shortlisted label: how much nearer its description is to `vector` than to the mean case.
std::vector<double> description_leads(const Space& space, RowView vector, const Numbers& shortlist);

// Vectors as a regression takes them. Dense ones are centred, since sentence models put all texts
// in one narrow cone; sparse ones are only referred to.
class RegressionRows {
 public:
  RegressionRows(const Space& space, Vectors dense, const SparseRows& sparse);
  RegressionRows(const RegressionRows&) = delete;
  RegressionRows& operator=(const RegressionRows&) = delete;

  std::span<const RowView> rows() const { return rows_; }

 private:
  Vectors centred_;
  std::vector<RowView> rows_;
};

}  // namespace assay
