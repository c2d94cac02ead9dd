#include "cli/arguments/corpus_flags.h"

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/settings.h"
#include "cli/arguments/shared_parameters.h"
#include "harness/run/reading.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

Value sizes_value(std::vector<std::size_t>& sizes) {
  const auto take = [&sizes](const std::string& text) {
    for (const std::string_view part : split(text, ',')) {
      const std::string size = ascii_lower(trim(part));
      sizes.push_back(size == "all" ? 0 : whole_number_between(size, 1, UINT64_MAX));
    }
  };
  return {.placeholder = "N[,N...]", .take = take, .repeatable = true};
}

Value perturbations_value(std::vector<std::string>& chosen) {
  const auto take = [&chosen](const std::string& text) {
    std::vector<std::string> names = perturbation_names();
    names.emplace_back("all");
    for (const std::string_view part : split(text, ',')) {
      const std::string& name = names[index_among(ascii_lower(trim(part)), names)];
      for (const std::string& each : name == "all" ? perturbation_names() : std::vector{name})
        chosen.push_back(each);
    }
  };
  return {.placeholder = "NAME[,NAME...]", .take = take, .repeatable = true};
}

CorpusEntry corpus_in_table(const std::string& name, const TomlValue& value, const Config& config,
                            const Invocation& invocation) {
  CorpusEntry corpus{.name = name};
  std::vector<Parameter> parameters = corpus.flags.parameters();
  std::optional<TomlValue> table;
  std::optional<TomlValue> path = value;
  if (value.is_table()) {
    table = value;
    std::vector<std::string> keys{"name", "corpus", "path", "classifiers"};
    for (const Parameter& parameter : parameters) {
      if (parameter.is_setting) keys.push_back(setting_key(parameter));
    }
    value.allow_only(keys);
    path = value.find("path") || !value.find("corpus") ? value.find("path") : value.find("corpus");
    if (const std::optional<TomlValue> listed = value.find("classifiers")) {
      for (const TomlValue& item : listed->items()) corpus.classifiers.push_back(item.text());
    }
  }
  if (!path && name.empty()) throw Error(value.place(), "the corpus has no \"path\"");
  corpus.path =
      std::filesystem::exists(config.folder() / name) ? (config.folder() / name).string() : name;
  if (path) give(setting("corpus", path_or_name_value(corpus.path, ""), ""), *path, config);
  for (const Parameter& parameter : parameters) {
    if (const auto typed = invocation.typed.find(parameter.name); typed != invocation.typed.end()) {
      for (const std::string& text : typed->second) give(parameter, text, parameter.name);
    } else if (parameter.is_setting) {
      give_from_surroundings(parameter, config, table);
    }
  }
  return corpus;
}

}  // namespace

std::vector<Parameter> CorpusFlags::parameters() {
  ExperimentOptions& options = experiment;
  const std::vector<std::pair<std::string, Split>> splits{
      {"train", Split::train}, {"validation", Split::validation}, {"test", Split::test}};
  const std::vector<Parameter> own{
      setting("--task", path_or_name_value(task, "FILE|NAME"), "What the labels mean"),
      setting("--train", path_or_name_value(train, "CORPUS"), "What classifiers learn from"),
      setting("--folds", count_value(options.plan.folds, 2, 1000),
              "Folds, if there is no split (default 5)"),
      setting("--on", choice_value(options.plan.on, splits), "The split to score (default test)"),
      setting("--split-by", text_value(options.plan.split_by, "time|KEY"),
              "Train on the past, or leave out one slice at a time"),
      setting("--holdout", number_value(options.plan.holdout, 0.001, 0.999),
              "The newest share to score, by time (default 0.3)"),
      setting("--keep-leaks", switch_value(options.plan.keep_leaks),
              "Train on copies of scored cases, as published protocols do"),
      setting("--positive", text_value(options.positive, "LABEL"),
              "Add ROC and precision-recall curves, for two labels"),
      setting("--per-label", sizes_value(options.per_label),
              "Train on N cases a label; a list such as 1,5,all draws curves"),
      setting("--draws", count_value(options.draws, 1, 1000),
              "Samples of each such size (default 5)"),
      option("--learning-curve", switch_value(options.learning_curve),
             "Show what more labels would buy"),
      setting("--perturb", perturbations_value(options.perturb),
              "Ask again with typos, case, punctuation, filler, injection, label-order or all"),
      setting("--repeats", count_value(options.repeats, 1, 10'000), "Ask each case N times"),
      setting("--abstain", text_value(options.abstain, "LABEL"),
              "The label of an abstention, and of what is out of scope"),
      setting("--min-confidence", number_value(options.min_confidence, 0, 1),
              "A verdict under this floor is an abstention"),
      setting("--limit", count_value(options.selection.limit, 1), "Score a stratified sample"),
      setting("--where", texts_value(options.selection.where, "KEY=VALUE"), "Score one slice"),
      option("--wrong-in", path_value(options.selection.wrong_in, "RUN"),
             "Score only the cases that RUN got wrong"),
  };
  return joined({own, corpus_parameters(reading)});
}

std::vector<CorpusEntry> corpora_in(const Config& config, const Invocation& invocation) {
  std::vector<CorpusEntry> corpora;
  for (const auto& [name, value] : config.corpora())
    corpora.push_back(corpus_in_table(name, value, config, invocation));
  return corpora;
}

SuiteJob read_job(const CorpusEntry& corpus, const std::vector<std::string>& specs,
                  const Invocation& invocation) {
  const CorpusFlags& flags = corpus.flags;
  Job job{.classifiers = invocation.config.classifiers(specs.empty() ? corpus.classifiers : specs)};
  // A slip in the task should not wait for a large corpus.
  Context context = invocation.context;
  if (!flags.task.empty()) job.task = context.task = load_task(flags.task, context.limits);
  const ReadOptions reading = reading_in(context, flags.reading);
  job.corpus =
      corpus.tables ? read_corpus(*corpus.tables, reading) : open_corpus(corpus.path, reading);
  if (!corpus.name.empty()) job.corpus.name = corpus.name;
  if (corpus.train_tables) {
    job.train = read_corpus(*corpus.train_tables, for_another_corpus(reading));
  } else if (!flags.train.empty()) {
    job.train = open_corpus(flags.train, for_another_corpus(reading));
  }
  return {std::move(job), flags.experiment};
}

}  // namespace assay::cli
