#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "classifiers/embedders/match.h"
#include "classifiers/knn/signs.h"
#include "classifiers/training_set.h"
#include "support/numerics/rows.h"

namespace assay {

// The neighbours that are looked up for each text. The nearest K of them vote.
constexpr std::size_t searched_neighbours = 64;

constexpr std::size_t shortlist_size = 16;

// The weight of the regressions' logits before training, shared among the spaces.
constexpr double prior_vector_weight = 0.7;

// What one space says of a case.
struct Lookup {
  Matches neighbours;
  std::vector<double> local_weights;  // By neighbour. Dense embeddings only.
  std::vector<double> vector_logits;  // By shortlisted label. Empty without a model of the vector.
  std::vector<double> description_leads;  // Likewise. Empty without descriptions.
};

// What is known about a case.
struct Evidence {
  std::vector<Lookup> lookups;  // By space. The first has the neighbours that are shown.
  Numbers shortlist;
  SignMatches signs;  // Empty if the task has none.
};

// How the meta-model reads the lookups of one space.
struct Source {
  float unrelated = 0;  // Similarities are stretched so that this is 0.
  float share = 1;      // Of the say, before training.
  bool with_local_fit = false;
  bool with_descriptions = false;
  bool with_vector = false;
  bool with_signs = false;  // For the first space alone.
};

// The labels that are weighed one by one for a text: those of its nearest neighbours, then the
// commonest. The others are weighed as one, so that the work does not grow with their number.
Numbers shortlist_labels(const TrainingSet& training, std::span<const Lookup> lookups);

// A row of features for each shortlisted label, then one for all other labels if there are any.
// Lookups beyond the `sources` are passed over.
DenseRows describe_options(const TrainingSet& training, const Evidence& evidence,
                           std::span<const Source> sources, std::size_t k);

// Weights for those features that suit most corpora. Training is pulled towards them.
std::vector<double> prior_weights(std::span<const Source> sources);

}  // namespace assay
