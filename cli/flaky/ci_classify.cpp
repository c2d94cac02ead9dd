#include <memory>

#include "cli/arguments/one_classifier.h"
#include "cli/flaky/commands.h"
#include "flaky/jobs/scan_file.h"
#include "flaky/report/diagnoses_report.h"
#include "support/io/inputs.h"

namespace assay::cli {

using namespace flaky;

namespace {

struct CiClassifyFlags {
  Path scan;
  Path output;
  ClassifyOptions classify;
  ClassifierFlags classifiers;
};

ExitStatus run_ci_classify(const CiClassifyFlags& flags, Invocation& invocation) {
  ClassifyOptions options = flags.classify;
  options.spec = named_classifier(flags.classifiers, invocation.config);
  Diagnosed diagnosed = diagnose(read_scan(flags.scan, invocation.context.limits), options,
                                 invocation.registry, flags.classifiers.context(invocation));
  const bool failed = classifier_failed(diagnosed.scan);
  const Path& output = flags.output.empty() ? flags.scan : flags.output;
  if (!failed && output != "-") {
    forget_input(flags.scan);
    refuse_to_replace_input(output);
    write_scan(diagnosed.written = output, diagnosed.scan);
  }
  invocation.console.show(diagnosed);
  return failed ? ExitStatus::failed : ExitStatus::ok;
}

}  // namespace

Command ci_classify_command() {
  const auto flags = std::make_shared<CiClassifyFlags>();
  ClassifyOptions& options = flags->classify;
  return {
      .name = "ci classify",
      .summary = "Give each flaky job of a scan a cause, quotes and a mitigation",
      .example = "assay ci classify scan.json -c regex",
      .parameters = joined({
          {required("scan", path_value(flags->scan, "SCAN"), "What `assay ci scan` wrote"),
           option("-o,--output", path_value(flags->output, "FILE"), "Default: the scan itself"),
           option("--task", path_or_name_value(options.task, "FILE|NAME"),
                  "What the labels mean (default flaky-causes)"),
           option("--train", path_or_name_value(options.train, "CORPUS"),
                  "What the classifier learns from"),
           option("--min-confidence", number_value(options.min_confidence, 0, 1),
                  "A verdict under this floor is unknown (default 0.5)")},
          flags->classifiers.parameters(),
      }),
      .run = [flags](Invocation& invocation) { return run_ci_classify(*flags, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
