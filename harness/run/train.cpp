#include "harness/run/train.h"

#include <set>

#include "harness/run/plan.h"
#include "harness/run/predict.h"
#include "harness/run/reading.h"
#include "support/io/inputs.h"

namespace assay {
namespace {

// A slip in the path should show before the training is paid for.
void check_output(const TrainOptions& options) {
  const Place place{options.output.string()};
  std::error_code absent;
  refuse_to_replace_input(options.output);
  if (is_directory(options.output, absent)) {
    throw Error(place, "this is a folder, and a model is one file", {"name a file with -o"});
  }
  if (!exists(options.output, absent)) const AtomicFile trial(options.output);
}

Error cannot_be_stored(const Spec& spec) {
  return spec.error("it has no model to train and store", {"train knn or knn:lexical"});
}

}  // namespace

TrainedModel train_model(const TrainOptions& options, const Spec& spec, const Registry& registry,
                         Context context) {
  if (!options.task.empty()) context.task = load_task(options.task, context.limits);
  Corpus corpus = open_corpus(options.corpus, reading_in(context, options.reading));
  if (options.task.empty()) context.task = task_for_labels(labels_of(corpus));
  adopt_other_names(context.task, corpus.other_names);
  adopt_scheme(context.task, corpus);
  set_abstention(context.task, {.label = options.abstain}, true);
  const std::size_t training_cases = training_side(corpus).size();
  if (training_cases == 0) {
    throw Error(Place{corpus.name}, "it has only test and validation cases",
                {"those are never trained on; name a corpus with training cases"});
  }
  const std::unique_ptr<Classifier> classifier = registry.make(spec, context);
  if (!classifier->learns()) throw cannot_be_stored(spec);
  prepare_texts(corpus, context.task, context.limits, context.jobs);
  check_output(options);
  const Cases cases = ready_training_side(corpus, options.keep_leaks);
  const FittedClassifier fitted(*classifier, shuffled(cases, context.seed));
  const std::optional<std::string> bytes = classifier->stored_model();
  if (!bytes) throw cannot_be_stored(spec);
  write_atomically(options.output, *bytes);

  return {.classifier = spec.name,
          .path = options.output,
          .bytes = bytes->size(),
          .task = context.task.name,
          .cases = cases.size(),
          .labels = labels_among(cases).size(),
          .left_out = corpus.cases.size() - training_cases,
          .leaks_left_out = training_cases - cases.size(),
          .usage = classifier->take_overhead(),
          .identity = classifier->identity(),
          .findings = classifier->findings()};
}

}  // namespace assay
