#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "classifiers/classifier.h"
#include "classifiers/embedders/text_encoder.h"

namespace assay {

// What transformers' ...ForSequenceClassification classes compute.
class SequenceClassifier {
 public:
  SequenceClassifier(const ModelFiles& files, std::size_t outputs, const EncoderOptions& options,
                     FileDigests& digests);

  struct Answer {
    std::vector<double> logits;  // By output.
    bool was_cut = false;
  };

  // A query with two texts is read as a pair. What is past the model's length is cut off.
  std::vector<Answer> answer(std::span<const Query> queries) const;

  Identity identity() const;

 private:
  TokenSequence sequence_of(const Query& query, bool& was_cut) const;

  TextEncoder model_;
  Precision precision_;
  std::array<DenseLayer, 2> head_;
};

}  // namespace assay
