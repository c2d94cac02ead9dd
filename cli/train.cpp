#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/report/model_report.h"

namespace assay::cli {
namespace {

struct TrainFlags {
  TrainOptions train;
  ClassifierFlags classifiers;
};

ExitStatus run_train(const TrainFlags& flags, Invocation& invocation) {
  const std::vector<Spec> specs = flags.classifiers.specs.empty()
                                      ? std::vector{parse_spec("knn")}
                                      : invocation.config.classifiers(flags.classifiers.specs);
  if (specs.size() > 1)
    throw Error("train takes one classifier", {"`assay eval` compares several"});
  invocation.console.show(train_model(flags.train, specs.front(), invocation.registry,
                                      flags.classifiers.context(invocation)));
  return ExitStatus::ok;
}

}  // namespace

Command train_command() {
  const auto flags = std::make_shared<TrainFlags>();
  TrainOptions& options = flags->train;
  return {
      .name = "train",
      .summary = "Train a classifier once, and store it in a model file",
      .example = "assay train tickets.csv -c knn -o tickets.model",
      .parameters = joined({
          {setting("corpus", path_or_name_value(options.corpus, "CORPUS"),
                   "Labelled cases (default: the built-in CI logs)"),
           required("-o,--output", path_value(options.output, "MODEL"), "The file to write"),
           setting("--task", path_or_name_value(options.task, "FILE|NAME"), "What the labels mean"),
           setting("--abstain", text_value(options.abstain, "LABEL"),
                   "The label of an abstention, and of what is out of scope"),
           setting("--keep-leaks", switch_value(options.keep_leaks),
                   "Also train on copies of test and validation cases")},
          flags->classifiers.parameters(),
          corpus_parameters(options.reading),
      }),
      .run = [flags](Invocation& invocation) { return run_train(*flags, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
