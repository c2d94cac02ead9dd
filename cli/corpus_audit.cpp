#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/report/audit_report.h"

namespace assay::cli {
namespace {

struct AuditFlags {
  AuditOptions audit;
  ClassifierFlags classifiers;
  bool no_model = false;
  bool strict = false;
  Detail detail = Detail::usual;
};

std::optional<Spec> classifier_of(const AuditFlags& flags, const Config& config) {
  const bool is_named = !flags.classifiers.specs.empty();
  const bool is_stored = !flags.audit.predictions.empty();
  if ((is_named && is_stored) || (flags.no_model && (is_named || is_stored))) {
    throw Error("choose one of -c, --predictions and --no-model");
  }
  if (flags.no_model || is_stored) return std::nullopt;
  if (!is_named) return parse_spec("knn:lexical");
  const std::vector<Spec> specs = config.classifiers(flags.classifiers.specs);
  if (specs.size() > 1)
    throw Error("an audit takes one classifier", {"`assay eval` compares several"});
  return specs.front();
}

ExitStatus run_audit(const AuditFlags& flags, Invocation& invocation) {
  AuditOptions options = flags.audit;
  options.classifier = classifier_of(flags, invocation.config);
  const Audit audit =
      audit_corpus(options, invocation.registry, flags.classifiers.context(invocation));
  invocation.console.show(AuditReport{audit, flags.detail, options.suspects.has_value()});
  const bool fails = !audit.leaks.empty() || (flags.strict && !audit.conflicts.empty());
  return fails ? ExitStatus::found : ExitStatus::ok;
}

}  // namespace

Command corpus_audit_command() {
  const auto flags = std::make_shared<AuditFlags>();
  AuditOptions& options = flags->audit;
  return {
      .name = "corpus audit",
      .summary = "Find leaks, duplicates, wrong labels and giveaways in a corpus",
      .example = "assay corpus audit tickets.csv",
      .parameters = joined({
          {setting("corpus", path_or_name_value(options.corpus, "CORPUS"),
                   "Labelled cases (default: the built-in CI logs)"),
           setting("--train", path_or_name_value(options.train, "CORPUS"),
                   "Look for leaks from this corpus too"),
           setting("--task", path_or_name_value(options.task, "FILE|NAME"), "What the labels mean"),
           option("--similarity", number_value(options.similarity, 0.3, 1),
                  "From which texts are near duplicates (default 0.8)"),
           option("--strict", switch_value(flags->strict),
                  "Exit 1 for conflicting labels, as for leaks"),
           option("--no-model", switch_value(flags->no_model), "Do not look for wrong labels"),
           option("--predictions", path_value(options.predictions, "RUN"),
                  "Check labels with stored probabilities"),
           setting("--folds", count_value(options.folds, 2, 1000),
                   "For checking labels (default 5)"),
           option("--suspects", count_value(options.suspects, 1),
                  "List the N most doubtful labels"),
           option("--accuracy", number_value(options.precision.accuracy, 0.01, 0.999),
                  "The score to show the interval of (default 0.8)"),
           option("--margin", number_value(options.precision.margin, 0.001, 0.5),
                  "The half-width that you want (default 0.02)")},
          flags->classifiers.parameters(),
          corpus_parameters(options.reading),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_audit(*flags, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
