#include "harness/run/resume.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "classifiers/usage.h"
#include "harness/run/check.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr double rounding_of_a_confidence = 1e-6;

struct AskedBefore {
  const Case* item;
  int repeat;
};

std::vector<AskedBefore> stored_of(const Fold& fold, std::size_t repeats, const RunWriter& writer) {
  std::vector<AskedBefore> stored;
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    for (const Case* item : fold.held_out) {
      if (writer.has(item->id, repeat)) stored.push_back({item, static_cast<int>(repeat)});
    }
  }
  return stored;
}

bool answers_otherwise(const Experiment& experiment, const Entrant& entrant, RunWriter& writer) {
  const Context& context = experiment.context();
  const Fold& fold = *std::ranges::max_element(entrant.folds, {}, [&](const Fold& each) {
    return stored_of(each, experiment.repeats(), writer).size();
  });
  const std::vector<AskedBefore> stored = stored_of(fold, experiment.repeats(), writer);
  Cases cases;
  std::vector<Query> queries;
  std::vector<BareAnswer> before;
  for (const std::size_t at : drift_sample(stored.size(), context.seed)) {
    cases.push_back(stored[at].item);
    queries.push_back(query_for(*cases.back(), stored[at].repeat));
    before.push_back(*writer.resumed(cases.back()->id, stored[at].repeat));
  }
  const std::vector<Example> examples = examples_from(fold.training);
  if (entrant.classifier->learns()) entrant.classifier->train(examples);
  std::mutex mutex;
  return has_drifted(before, rounding_of_a_confidence, [&] {
    std::vector<BareAnswer> now(queries.size());
    entrant.classifier->classify(queries, [&](std::size_t at, Verdict verdict) {
      const std::scoped_lock lock(mutex);
      writer.add_overhead(paid_in_vain(verdict.usage));
      // A request that never got through shows nothing either way.
      const bool unreached = verdict.error && verdict.error->kind == transport_failure;
      now[at] =
          unreached ? before[at] : bare_answer(judge(*cases[at], std::move(verdict), context.task));
    });
    return now;
  });
}

}  // namespace

void check_resumed_rows(const Experiment& experiment, const Entrant& entrant, RunWriter& writer) {
  const Classifier& classifier = *entrant.classifier;
  // What learns in this process is named in full by its identity and its cases.
  const bool is_known = classifier.learns() && classifier.retrains_for_free();
  if (writer.rows_resumed() == 0) return;
  const Notify& notify = experiment.context().notify;
  if (is_known || !answers_otherwise(experiment, entrant, writer)) {
    notify(fmt::format("resuming {}, which has {} of {}", writer.folder().string(),
                       with_commas(writer.rows_resumed()), counted(entrant.record.rows, "row")));
    return;
  }
  notify(fmt::format("{} no longer answers as it did in the unfinished run {}, which starts afresh",
                     entrant.record.classifier, writer.folder().string()));
  writer.start_afresh();
}

}  // namespace assay
