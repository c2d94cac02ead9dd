#include "harness/run/classify.h"

#include <algorithm>
#include <atomic>

#include "corpus/formats/read_new_cases.h"
#include "corpus/logs/log_names.h"
#include "corpus/tools/prepare.h"
#include "harness/run/plan.h"
#include "harness/run/predict.h"
#include "support/io/byte_source.h"
#include "support/parallel.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr const char* default_task = "ci-failures";

// A private key spans lines, and those after it keep their numbers.
std::string redact_lines(std::string_view log) {
  std::string masked;
  bool in_key = false;
  for (const std::string_view line : split(log, '\n')) {
    const bool is_edge = line.find("PRIVATE KEY") != line.npos;
    if (is_edge)
      in_key = line.find("-----BEGIN") != line.npos && line.find("-----END") == line.npos;
    masked += (in_key && !is_edge ? "***" : redact_secrets(line)) + '\n';
  }
  return masked;
}

std::vector<Case> lines_of(const std::vector<std::string>& files, const Context& context) {
  std::vector<Case> cases;
  for (const std::string& file : files) {
    const bool is_log =
        is_log_file(file) || context.task.preprocessing == Preprocessing::log_excerpt;
    std::string text = read_text(file, context.limits, is_log ? TextKind::log : TextKind::data);
    if (is_log) text = redact_lines(text);
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
      ++number;
      if (trim(line).empty()) continue;
      cases.push_back({.id = to_string(Place{file, number}), .text = std::string(line)});
    }
  }
  if (cases.empty()) throw Error(Place{files.front()}, "there are no lines to classify");
  return cases;
}

std::vector<Case> texts_of(const std::vector<std::string>& files, const Context& context) {
  std::vector<Case> cases(files.size());
  parallel_for(files.size(), std::min(context.jobs, available_cores()), [&](std::size_t at) {
    cases[at] = {.id = files[at], .text = prepared_text(files[at], context.task, context.limits)};
  });
  return cases;
}

std::vector<Case> cases_in(const ClassifyOptions& options, const Context& context) {
  std::vector<Case> cases;
  for (const std::string& file : options.files) {
    Corpus corpus = read_new_cases(file, {.text_column = options.text_column,
                                          .label_column = options.label_column,
                                          .limits = context.limits,
                                          .notify = context.notify});
    prepare_texts(corpus, context.task, context.limits, context.jobs);
    std::ranges::move(corpus.cases, std::back_inserter(cases));
  }
  return cases;
}

}  // namespace

Classified classify_cases(const ClassifyOptions& options, const CasesFor& cases_for,
                          const Registry& registry, Context context) {
  const ReadOptions reading{.text_column = options.text_column,
                            .label_column = options.label_column,
                            .limits = context.limits,
                            .notify = context.notify};
  std::optional<Corpus> train;
  if (!options.train.empty()) train = open_corpus(options.train, reading);
  context.task =
      options.task.empty() && train
          ? task_for_labels(labels_of(*train))
          : load_task(options.task.empty() ? default_task : options.task, context.limits);
  if (options.task.empty() && options.spec) {
    context.task = registry.stored_task({&*options.spec, 1}).value_or(context.task);
  }
  if (options.min_confidence) context.task.min_confidence = *options.min_confidence;

  const Spec spec = options.spec
                        ? *options.spec
                        : parse_spec(context.task.rules && !train ? "regex" : "knn:lexical");
  const std::unique_ptr<Classifier> classifier = registry.make(spec, context);
  const std::vector<Case> cases = cases_for(context);

  Cases asked;
  for (const Case& item : cases) asked.push_back(&item);
  classifier->foresee(queries_for(asked));

  Cases training;
  if (classifier->learns()) {
    if (!train && context.task.name == default_task) train = open_corpus(default_corpus, reading);
    if (!train && !options.corpus.empty()) train = open_corpus(options.corpus, reading);
    if (!train || training_side(*train).empty()) {
      throw spec.error("it has no cases to learn from", {"name a labelled corpus with --train"});
    }
    prepare_texts(*train, context.task, context.limits, context.jobs);
    // Nothing is scored here, so no training case is a leak.
    training = training_side(*train);
    regroup(*train, Copies(training).groups_within(training));
  }

  Classified classified{spec.name, context.task, std::vector<Prediction>(cases.size())};
  std::atomic<std::size_t> done = 0;
  const FittedClassifier fitted(*classifier, shuffled(training, context.seed));
  fitted.predict(questions_about(asked), context.task, [&](std::size_t index, Prediction row) {
    classified.verdicts[index] = std::move(row);
    context.progress(spec.name, ++done, cases.size());
  });
  return classified;
}

Classified classify_files(const ClassifyOptions& options, const Registry& registry,
                          Context context) {
  if (options.lines && options.cases) throw Error("choose one of --lines and --cases");
  const auto read = [&](const Context& settled) {
    if (options.cases) return cases_in(options, settled);
    return options.lines ? lines_of(options.files, settled) : texts_of(options.files, settled);
  };
  return classify_cases(options, read, registry, std::move(context));
}

}  // namespace assay
