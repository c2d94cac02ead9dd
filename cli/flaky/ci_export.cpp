#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>

#include "cli/flaky/commands.h"
#include "corpus/formats/write_corpus.h"
#include "flaky/jobs/cases/export_cases.h"
#include "flaky/jobs/scan_file.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay::cli {

using namespace flaky;

namespace {

struct CiExportFlags {
  std::vector<std::string> scans;
  Path output;
  CaseExportOptions cases;
};

struct CasesWritten {
  const ExportedCases& exported;
  const CiExportFlags& flags;

  std::size_t labelled(const std::string& label) const {
    return std::ranges::count(exported.corpus.cases, label, &Case::label);
  }
};

std::vector<std::string> reasons_left_out(const FailuresLeftOut& left_out, int min_reruns) {
  std::vector<std::string> reasons;
  const auto add = [&](std::size_t count, const std::string& why) {
    if (count > 0) reasons.push_back("left out " + counted(count, "failure") + " " + why);
  };
  add(left_out.never_rerun,
      "that nobody reran: label with `assay ci rerun`, or call real with --include-never-rerun");
  add(left_out.too_few_reruns,
      fmt::format("with fewer than {} reruns: see --min-reruns", min_reruns));
  add(left_out.without_log,
      "without a log: scan with --all-logs, or keep for the features with --include-without-log");
  add(left_out.settled, "that reruns have settled");
  return reasons;
}

void render(const CasesWritten& written, Page& page) {
  const ExportedCases& exported = written.exported;
  const std::size_t count = exported.corpus.cases.size();
  const std::string labels =
      written.labelled("") > 0
          ? "unlabelled"
          : fmt::format("{} flaky, {} real", written.labelled("flaky"), written.labelled("real"));
  page.paragraph(counted(count, "case") + " written (" + labels + ")", Tone::strong);
  page.verbatim(written.flags.output.string());
  if (exported.assumed_real > 0) {
    page.paragraph(counted(exported.assumed_real, "case") +
                   " called real without enough reruns, and marked basis=assumed");
  }
  for (const std::string& reason :
       reasons_left_out(exported.left_out, written.flags.cases.min_reruns)) {
    page.paragraph(reason);
  }
  page.paragraph(written.flags.cases.clones.empty()
                     ? "no change features: name a local clone with --clone"
                     : "change features for " + counted(exported.with_change, "case"),
                 Tone::faint);
}

void to_json(Json& json, const CasesWritten& written) {
  const ExportedCases& exported = written.exported;
  json["path"] = written.flags.output.string();
  json["cases"] = exported.corpus.cases.size();
  json["labels"] = {{"flaky", written.labelled("flaky")}, {"real", written.labelled("real")}};
  json["assumed_real"] = exported.assumed_real;
  json["with_change_features"] = exported.with_change;
  json["left_out"] = {{"never_rerun", exported.left_out.never_rerun},
                      {"too_few_reruns", exported.left_out.too_few_reruns},
                      {"without_log", exported.left_out.without_log},
                      {"settled", exported.left_out.settled}};
}

ExitStatus run_ci_export(const CiExportFlags& flags, Invocation& invocation) {
  const Context& context = invocation.context;
  const bool to_standard_output = flags.output.empty() || flags.output == "-";
  if (to_standard_output && invocation.console.json) {
    throw Error("--json and the cases cannot share standard output", {"name a file with -o"});
  }
  std::vector<Scan> scans;
  for (const std::string& file : flags.scans) {
    scans.push_back(read_scan(file, context.limits));
  }
  const ExportedCases exported =
      export_cases(std::move(scans), flags.cases, context.notify, context.progress);
  const auto reasons = reasons_left_out(exported.left_out, flags.cases.min_reruns);
  if (exported.corpus.cases.empty()) throw Error("there is no failure to export", reasons);

  const CasesWritten written{exported, flags};
  if ((written.labelled("flaky") == 0) != (written.labelled("real") == 0)) {
    context.notify("every case has the same label, so there is nothing to learn from them yet");
  }
  if (to_standard_output) {
    for (const std::string& reason : reasons) context.notify(reason);
    write_corpus_rows(every_case(exported.corpus),
                      [&](std::string_view bytes) { invocation.console.write(bytes); });
  } else {
    refuse_to_replace_input(flags.output);
    write_corpus(every_case(exported.corpus), flags.output);
    invocation.console.show(written);
  }
  return ExitStatus::ok;
}

}  // namespace

Command ci_export_command() {
  const auto flags = std::make_shared<CiExportFlags>();
  CaseExportOptions& cases = flags->cases;
  return {
      .name = "ci export",
      .summary = "Write the failures of scans as a corpus for the task flaky-or-real",
      .example = "assay ci export scan.json --clone . -o cases.jsonl",
      .parameters = {required("scans", texts_value(flags->scans, "SCAN..."),
                              "What `assay ci scan` wrote"),
                     option("-o,--output", path_value(flags->output, "FILE"),
                            "JSON Lines, JSON, CSV or TSV (default: standard output)"),
                     option("--clone", texts_value(cases.clones, "DIR"),
                            "A local clone, for features of the change"),
                     setting("--min-reruns", count_value(cases.min_reruns, 1, 50),
                             "Failed reruns that make a failure real (3)"),
                     option("--include-never-rerun", switch_value(cases.include_never_rerun),
                            "Call real what has fewer, marked basis=assumed"),
                     option("--include-without-log", switch_value(cases.include_without_log),
                            "Keep failures that have only features"),
                     option("--unlabelled,--unlabeled", switch_value(cases.unlabelled),
                            "Write the failures that no rerun settled, for `classify --cases`"),
                     option("--run", count_value(cases.run, 1, INT64_MAX),
                            "Write the failures of this run, unlabelled")},
      .run = [flags](Invocation& invocation) { return run_ci_export(*flags, invocation); },
  };
}

}  // namespace assay::cli
