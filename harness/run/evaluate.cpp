#include "harness/run/evaluate.h"

#include <fmt/core.h>

#include <atomic>

#include "harness/run/candidate.h"
#include "harness/run/check.h"
#include "harness/run/learning_curve.h"
#include "harness/run/resume.h"
#include "harness/run/run_writer.h"
#include "support/text/text.h"

namespace assay {
namespace {

void ask_what_is_missing(const Experiment& experiment, const Entrant& entrant, RunWriter& writer) {
  const Context& context = experiment.context();
  const RunRecord& record = entrant.record;
  std::atomic<std::size_t> done = writer.rows_resumed();
  context.progress(record.classifier, done, record.rows);
  std::vector<Example> examples;
  for (const Fold& fold : entrant.folds) {
    Cases cases;
    std::vector<Query> queries;
    for (std::size_t repeat = 0; repeat < experiment.repeats(); ++repeat) {
      for (const Case* item : fold.held_out) {
        if (writer.has(item->id, repeat)) continue;
        cases.push_back(item);
        queries.push_back(query_for(*item, static_cast<int>(repeat)));
      }
    }
    if (queries.empty()) continue;
    if (entrant.classifier->learns()) {
      examples = examples_from(fold.training);
      entrant.classifier->train(examples);
      writer.add_overhead(entrant.classifier->take_overhead());
    }
    entrant.classifier->classify(queries, [&](std::size_t index, Verdict verdict) {
      Prediction prediction = judge(*cases[index], std::move(verdict), context.task);
      if (experiment.repeats() > 1) prediction.repeat = queries[index].repeat;
      writer.add(prediction);
      context.progress(record.classifier, ++done, record.rows);
    });
    writer.add_overhead(entrant.classifier->take_overhead());
  }
}

RunSummary run(const Experiment& experiment, const Entrant& entrant, const Path& out) {
  const Context& context = experiment.context();
  RunWriter writer(out, entrant.record, context.limits);
  try {
    check_resumed_rows(experiment, entrant, writer);
    ask_what_is_missing(experiment, entrant, writer);
  } catch (...) {
    writer.add_overhead(entrant.classifier->take_overhead());
    writer.discard_if_unanswered();
    throw;
  }
  if (const auto failure =
          entrant.record.rows > 0 ? writer.discard_if_unanswered() : std::nullopt) {
    throw Error(fmt::format("classifier \"{}\": no request was answered ({})",
                            entrant.record.classifier, failure->message),
                {"check the server; no score was made"});
  }
  const Classifier& classifier = *entrant.classifier;
  RunSummary summary = writer.score(classifier.findings(),
                                    {.positive = experiment.options().positive}, context.notify);
  if (experiment.options().learning_curve && classifier.learns() &&
      classifier.retrains_for_free() && !summary.no_score && entrant.record.rows > 0) {
    summary.learning_curve = learning_curve(entrant, summary.figures, context);
  }
  writer.finish(summary);
  return summary;
}

}  // namespace

std::vector<RunSummary> evaluate(Experiment& experiment, std::vector<Spec> specs,
                                 const Registry& registry, const Path& out) {
  std::vector<Entrant> entrants = enter(experiment, std::move(specs), registry);
  std::vector<RunSummary> summaries;
  for (Entrant& entrant : entrants) {
    summaries.push_back(run(experiment, entrant, out));
    entrant = {};  // Frees a trained model before the next is trained.
  }
  return summaries;
}

}  // namespace assay
