#pragma once

#include "classifiers/classifier.h"
#include "corpus/case.h"
#include "corpus/splits.h"
#include "corpus/task.h"
#include "harness/run/perturb.h"
#include "harness/store/prediction.h"

namespace assay {

// All that a classifier may know of a case: never its label, evidence or note.
Query query_for(const Case& item, int repeat = 0);

std::vector<Query> queries_for(const Cases& cases);

struct Question {
  const Case* item;
  int repeat = 0;
  std::span<const Variant> variants;  // To be asked as well. Their answers go in its row.
};

// Each case once, then each again, and so on.
std::vector<Question> questions_about(const Cases& cases, std::size_t repeats = 1);

// A classifier that has learnt from some cases, if it learns at all. Nothing else trains one.
class FittedClassifier {
 public:
  // The order of `training` must not depend on that of the corpus.
  FittedClassifier(Classifier& classifier, const Cases& training);

  // Calls `take` once a question, from any thread. Each verdict has had its quotes checked against
  // the text, and the task's floor applied.
  using Take = std::function<void(std::size_t index, Prediction prediction)>;
  void predict(std::span<const Question> questions, const Task& task, const Take& take) const;

  std::optional<Forecast> forecast(std::span<const Question> questions) const;

 private:
  Classifier& classifier_;
  std::vector<Example> examples_;
};

}  // namespace assay
