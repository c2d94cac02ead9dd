#include "harness/run/classify.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "corpus/formats/read_new_cases.h"
#include "corpus/formats/write_corpus.h"
#include "corpus/label_sets.h"
#include "corpus/logs/log_names.h"
#include "corpus/tools/prepare.h"
#include "harness/run/plan.h"
#include "harness/run/predict.h"
#include "harness/run/reading.h"
#include "support/io/byte_source.h"
#include "support/parallel.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr const char* default_task = "ci-failures";

// The best that needs no download. The built-in corpus adds nothing to the rules on real logs.
const char* default_spec(const Task& task, bool has_training) {
  if (task.rules && !has_training) return "regex";
  return task.rules && !task.takes_sets() ? "hybrid:lexical" : "knn:lexical";
}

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

std::vector<Case> cases_in(const std::string& file, const ClassifyOptions& options,
                           const Context& context) {
  try {
    Corpus corpus = read_new_cases(file, reading_in(context, for_another_corpus(options.reading)));
    prepare_texts(corpus, context.task, context.limits, context.jobs);
    return std::move(corpus.cases);
  } catch (const Error& fault) {
    if (options.cases) throw;
    std::vector<std::string> hints = fault.hints();
    hints.emplace_back(
        "to classify the file as one text, give --whole; for a text a line, --lines");
    throw Error(fault.what(), std::move(hints));
  }
}

// By its name, since a log may look like anything.
bool is_table(const Path& file) {
  const std::string name = ascii_lower(file.filename().string());
  const std::string end =
      (name.ends_with(".gz") ? Path(name).stem() : Path(name)).extension().string();
  return corpus_format_of(file) || end == ".xlsx" || end == ".arrow" || end == ".feather" ||
         name.find(".xlsx#") != name.npos;
}

std::vector<Case> cases_or_texts(const ClassifyOptions& options, const Context& context) {
  std::vector<Case> cases;
  std::vector<std::string> texts;
  const auto add = [&](std::vector<Case> more) {
    std::ranges::move(more, std::back_inserter(cases));
  };
  const bool names_columns =
      !options.reading.text_columns.empty() && options.train.empty() && options.corpus.empty();
  for (const std::string& file : options.files) {
    if (options.cases || (!options.whole && (is_table(file) || (names_columns && file == "-")))) {
      add(texts_of(std::exchange(texts, {}), context));
      add(cases_in(file, options, context));
    } else {
      texts.push_back(file);
    }
  }
  add(texts_of(texts, context));
  return cases;
}

}  // namespace

Classified classify_cases(const ClassifyOptions& options, const CasesFor& cases_for,
                          const Registry& registry, Context context) {
  if (!options.task.empty()) context.task = load_task(options.task, context.limits);
  const ReadOptions reading = reading_in(context, options.reading);
  std::optional<Corpus> train;
  if (!options.train.empty()) train = open_corpus(options.train, reading);
  if (options.task.empty())
    context.task =
        train ? task_for_labels(labels_of(*train)) : load_task(default_task, context.limits);
  if (options.task.empty() && options.spec) {
    context.task = registry.stored_task({&*options.spec, 1}).value_or(context.task);
    std::vector<std::string> labels = registry.own_labels(*options.spec, context);
    for (std::string& label : labels)
      label = map_members(
          label, [&](const std::string& one) { return reading.labels.mapped_answer(one); });
    if (!labels.empty() && !train) context.task = task_for_labels(labels);
  }
  adopt_other_names(context.task, train ? train->other_names : reading.labels.map);
  if (train) adopt_scheme(context.task, *train);
  if (const auto kind = reading.labels.stated_kind())
    set_scheme(context.task, {*kind, reading.labels.order});
  set_abstention(context.task, {options.abstain, options.min_confidence}, true);

  const Spec spec =
      options.spec ? *options.spec : parse_spec(default_spec(context.task, train.has_value()));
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
  if (const auto cut = std::ranges::count(classified.verdicts, true, &Prediction::shortened)) {
    context.notify(fmt::format("{}: shortened to fit: {}", spec.name, counted(cut, "text")));
  }
  return classified;
}

Classified classify_files(const ClassifyOptions& options, const Registry& registry,
                          Context context) {
  if (std::ranges::count(std::array{options.lines, options.cases, options.whole}, true) > 1)
    throw Error("choose one of --lines, --cases and --whole");
  const auto read = [&](const Context& settled) {
    return options.lines ? lines_of(options.files, settled) : cases_or_texts(options, settled);
  };
  return classify_cases(options, read, registry, std::move(context));
}

}  // namespace assay
