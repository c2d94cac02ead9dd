#include "harness/run/resume.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "classifiers/usage.h"
#include "harness/run/predict.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr double rounding_of_a_confidence = 1e-6;

std::vector<Question> stored_of(const Fold& fold, std::size_t repeats, const RunWriter& writer) {
  std::vector<Question> stored = questions_about(fold.held_out, repeats);
  std::erase_if(stored, [&](const Question& question) {
    return !writer.has(question.item->id, question.repeat);
  });
  return stored;
}

bool answers_otherwise(const Experiment& experiment, const Candidate& candidate,
                       RunWriter& writer) {
  const Context& context = experiment.context();
  const Fold& fold = *std::ranges::max_element(candidate.folds, {}, [&](const Fold& each) {
    return stored_of(each, experiment.repeats(), writer).size();
  });
  const std::vector<Question> stored = stored_of(fold, experiment.repeats(), writer);
  std::vector<Question> sample;
  std::vector<BareAnswer> before;
  for (const std::size_t at : drift_sample(stored.size(), context.seed)) {
    sample.push_back(stored[at]);
    before.push_back(*writer.resumed(stored[at].item->id, stored[at].repeat));
  }
  const FittedClassifier fitted(*candidate.classifier, fold.training);
  std::mutex mutex;
  return has_drifted(before, rounding_of_a_confidence, [&] {
    std::vector<BareAnswer> now(sample.size());
    fitted.predict(sample, context.task, [&](std::size_t at, const Prediction& row) {
      const std::scoped_lock lock(mutex);
      writer.add_overhead(paid_in_vain(row.usage.value_or(Usage())));
      // A request that never got through shows nothing either way.
      now[at] = row.error && row.error->kind == transport_failure ? before[at] : bare_answer(row);
    });
    return now;
  });
}

}  // namespace

void check_resumed_rows(const Experiment& experiment, const Candidate& candidate,
                        RunWriter& writer) {
  const Classifier& classifier = *candidate.classifier;
  // What learns in this process is named in full by its identity and its cases.
  const bool is_known = classifier.learns() && classifier.retrains_for_free();
  if (writer.rows_resumed() == 0) return;
  const Notify& notify = experiment.context().notify;
  if (is_known || !answers_otherwise(experiment, candidate, writer)) {
    experiment.context().inform(
        fmt::format("resuming {}, which has {} of {}", writer.folder().string(),
                    with_commas(writer.rows_resumed()), counted(candidate.record.rows, "row")));
    return;
  }
  notify(fmt::format("{} no longer answers as it did in the unfinished run {}, which starts afresh",
                     candidate.record.classifier, writer.folder().string()));
  writer.start_afresh();
}

}  // namespace assay
