#include <algorithm>
#include <memory>

#include "cli/arguments/one_classifier.h"
#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/settings.h"
#include "cli/commands.h"
#include "harness/report/verdicts_report.h"

namespace assay::cli {
namespace {

struct ClassifyFlags {
  ClassifyOptions classify;
  ClassifierFlags classifiers;
};

ExitStatus run_classify(const ClassifyFlags& flags, Invocation& invocation) {
  ClassifyOptions options = flags.classify;
  options.spec = named_classifier(flags.classifiers, invocation.config);
  give_from_surroundings(setting("corpus", path_or_name_value(options.corpus, "CORPUS"), ""),
                         invocation.config);
  const Classified classified =
      classify_files(options, invocation.registry, flags.classifiers.context(invocation));
  invocation.console.show(classified);
  const auto failed = [](const Prediction& verdict) { return verdict.error.has_value(); };
  return std::ranges::all_of(classified.verdicts, failed) ? ExitStatus::failed : ExitStatus::ok;
}

}  // namespace

Command classify_command() {
  const auto flags = std::make_shared<ClassifyFlags>();
  ClassifyOptions& options = flags->classify;
  return {
      .name = "classify",
      .summary = "Verdicts for unlabelled texts or logs",
      .example = "assay classify build.log -c regex",
      .parameters = joined({
          {required("files", texts_value(options.files, "FILE..."),
                    "A text each, or tables of cases; - is standard input"),
           option("--lines", switch_value(options.lines), "Take each line as a text"),
           option("--whole", switch_value(options.whole),
                  "Take each file as one text, even a table"),
           option("--cases", switch_value(options.cases),
                  "Take each file as a corpus, with features, that needs no labels"),
           setting("--task", path_or_name_value(options.task, "FILE|NAME"),
                   "What the labels mean (default ci-failures)"),
           setting("--train", path_or_name_value(options.train, "CORPUS"),
                   "What the classifier learns from"),
           setting("--abstain", text_value(options.abstain, "LABEL"),
                   "The label of an abstention, and of what is out of scope"),
           setting("--min-confidence", number_value(options.min_confidence, 0, 1),
                   "A verdict under this floor is an abstention")},
          flags->classifiers.parameters(),
          corpus_parameters(options.reading),
      }),
      .run = [flags](Invocation& invocation) { return run_classify(*flags, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
