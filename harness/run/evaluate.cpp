#include "harness/run/evaluate.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "classifiers/usage.h"
#include "harness/run/candidate.h"
#include "harness/run/learning_curve.h"
#include "harness/run/predict.h"
#include "harness/run/resume.h"
#include "harness/run/run_writer.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Where a run's rows and costs go as they come.
struct RunSink {
  std::function<bool(const Question&)> has;
  std::function<void(Prediction)> add;  // From any thread.
  std::function<void(const Usage&)> add_overhead;
};

void ask_what_is_missing(const Experiment& experiment, const Candidate& candidate,
                         const RunSink& sink, std::size_t rows_so_far) {
  const Context& context = experiment.context();
  const RunRecord& record = candidate.record;
  std::atomic<std::size_t> done = rows_so_far;
  const std::string title = record.corpora.empty() && record.settings.draw == 0
                                ? record.classifier
                                : title_in_suite(stored_source({}, record));
  context.progress(title, done, record.rows);
  for (const Fold& fold : candidate.folds) {
    std::vector<Question> questions = experiment.questions(fold.held_out, record);
    std::erase_if(questions, sink.has);
    if (questions.empty()) continue;
    const FittedClassifier fitted(*candidate.classifier, fold.training);
    sink.add_overhead(candidate.classifier->take_overhead());
    fitted.predict(questions, context.task, [&](std::size_t index, Prediction prediction) {
      if (experiment.repeats() > 1) prediction.repeat = questions[index].repeat;
      sink.add(std::move(prediction));
      context.progress(title, ++done, record.rows);
    });
    sink.add_overhead(candidate.classifier->take_overhead());
  }
}

void add_learning_curve(const Experiment& experiment, const Candidate& candidate,
                        RunSummary& summary) {
  const Classifier& classifier = *candidate.classifier;
  if (experiment.options().learning_curve && classifier.learns() &&
      classifier.retrains_for_free() && !summary.no_score && candidate.record.rows > 0) {
    summary.learning_curve = learning_curve(candidate, summary.figures, experiment.context());
  }
}

RunSummary run_in_memory(const Experiment& experiment, const Candidate& candidate) {
  RunRecord record = candidate.record;
  record.time = time_now();
  const auto started = std::chrono::steady_clock::now();
  std::vector<Prediction> rows;
  std::mutex mutex;
  const auto add = [&](Prediction row) {
    const std::scoped_lock lock(mutex);
    rows.push_back(std::move(row));
  };
  ask_what_is_missing(experiment, candidate,
                      {[](const Question&) { return false; }, add,
                       [&](const Usage& usage) { record.overhead += usage; }},
                      0);
  record.status = RunStatus::finished;
  record.findings = candidate.classifier->findings();
  record.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  RunSource source = predictions_in_memory(record.classifier, std::move(rows));
  source.corpus = record.corpus.name;
  source.method = record.classifier;
  source.record = std::move(record);
  const Context& context = experiment.context();
  RunSummary summary =
      summarise(load_run(source, {.file = {.limits = context.limits, .notify = context.notify}}),
                {.positive = experiment.options().positive});
  add_learning_curve(experiment, candidate, summary);
  return summary;
}

RunSummary run_in_store(const Experiment& experiment, const Candidate& candidate, const Path& out) {
  const Context& context = experiment.context();
  RunWriter writer(out, candidate.record, context.limits);
  try {
    check_resumed_rows(experiment, candidate, writer);
    const RunSink sink{
        [&](const Question& question) { return writer.has(question.item->id, question.repeat); },
        [&](const Prediction& row) { writer.add(row); },
        [&](const Usage& usage) { writer.add_overhead(usage); }};
    ask_what_is_missing(experiment, candidate, sink, writer.rows_resumed());
  } catch (...) {
    writer.add_overhead(candidate.classifier->take_overhead());
    writer.discard_if_unanswered();
    throw;
  }
  if (const auto failure =
          candidate.record.rows > 0 ? writer.discard_if_unanswered() : std::nullopt) {
    throw Error(fmt::format("classifier \"{}\": no request was answered ({})",
                            candidate.record.classifier, failure->message),
                {"check the server; no score was made"});
  }
  RunSummary summary = writer.score(candidate.classifier->findings(),
                                    {.positive = experiment.options().positive}, context.notify);
  add_learning_curve(experiment, candidate, summary);
  writer.finish(summary);
  return summary;
}

}  // namespace

RunSummary run_candidate(const Experiment& experiment, const Candidate& candidate,
                         const Path& out) {
  return out.empty() ? run_in_memory(experiment, candidate)
                     : run_in_store(experiment, candidate, out);
}

Path store_run(const RunSummary& run, const Path& out) {
  RunRecord record = run.source.record.value();
  record.status = RunStatus::running;
  RunWriter writer(out, record, run.rows->file.limits);
  if (writer.rows_resumed() > 0) writer.start_afresh();
  reread(*run.rows, [&](const Prediction& row) { writer.add(row); });
  RunSummary stored = writer.score(
      record.findings, {.positive = run.curves ? run.curves->positive : ""}, ignore_notice);
  stored.learning_curve = run.learning_curve;
  writer.finish(stored);
  return writer.folder();
}

std::vector<RunSummary> run_experiment(Experiment& experiment, const Registry& registry,
                                       const Path& out) {
  std::vector<Candidate> candidates = set_up_candidates(experiment, registry);
  std::vector<RunSummary> summaries;
  for (Candidate& candidate : candidates) {
    summaries.push_back(run_candidate(experiment, candidate, out));
    candidate = {};  // Frees a trained model before the next is trained.
  }
  return summaries;
}

}  // namespace assay
