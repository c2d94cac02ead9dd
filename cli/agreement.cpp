#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "corpus/tools/prepare.h"
#include "harness/report/agreement_report.h"
#include "harness/run/reading.h"

namespace assay::cli {
namespace {

struct AgreementFlags {
  std::string corpus;
  std::vector<std::string> runs;
  Path runs_folder = "results";
  std::string task;
  ReadOptions reading;
  AgreementOptions agreement;
  Detail detail = Detail::screen;
};

ExitStatus run_agreement(const AgreementFlags& flags, Invocation& invocation) {
  Context context = invocation.context;
  if (!flags.task.empty()) context.task = load_task(flags.task, context.limits);
  ReadOptions reading = reading_in(context, flags.reading);
  reading.labels.seeks_annotators = true;
  const std::vector<RunSource> sources =
      flags.runs.empty() ? std::vector<RunSource>()
                         : runs_to_show(flags.runs, flags.runs_folder, invocation).sources;
  if (!reading.labels.stated_kind() && !sources.empty() && sources.front().record &&
      sources.front().record->task.scheme.kind == TaskKind::ordinal) {
    reading.labels.kind = TaskKind::ordinal;
    reading.labels.order = sources.front().record->task.scheme.order;
  }
  const Corpus corpus = open_corpus(flags.corpus, reading);
  LoadOptions load;
  load.file.labels.separator = reading.labels.separator;
  load.file.labels.map = reading.labels.map;
  if (corpus.scheme.kind == TaskKind::multi) load.file.labels.kind = TaskKind::multi;
  invocation.console.show(AgreementReport{
      agreement_in(corpus, load_runs(sources, completed(load, invocation)), flags.agreement),
      flags.detail});
  return ExitStatus::ok;
}

}  // namespace

Command agreement_command() {
  const auto flags = std::make_shared<AgreementFlags>();
  const std::vector<std::pair<std::string, Split>> splits{{"all", Split::none},
                                                          {"train", Split::train},
                                                          {"validation", Split::validation},
                                                          {"test", Split::test}};
  return {
      .name = "agreement",
      .summary = "How well annotators agree, and whether a classifier is as good as one",
      .example = "assay agreement ratings.csv --run knn",
      .parameters = joined({
          {required("corpus", path_or_name_value(flags->corpus, "CORPUS"),
                    "Cases with several annotators' labels"),
           option("--run", texts_value(flags->runs, "RUN"),
                  "Hold it to the annotators' test; repeatable"),
           option("--on", choice_value(flags->agreement.on, splits),
                  "The split (default: the one that eval scores)"),
           option("--margin", number_value(flags->agreement.margin, 0, 1),
                  "Behind by less than this is as good (default 0.02)"),
           setting("--task", path_or_name_value(flags->task, "FILE|NAME"), "What the labels mean"),
           runs_folder_parameter(flags->runs_folder)},
          corpus_parameters(flags->reading),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_agreement(*flags, invocation); },
  };
}

}  // namespace assay::cli
