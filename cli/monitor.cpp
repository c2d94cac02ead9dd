#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/report/html/web_page.h"
#include "harness/report/markdown.h"
#include "harness/report/monitor_report.h"
#include "support/io/inputs.h"
#include "support/text/csv_writer.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

struct MonitorFlags {
  std::vector<std::string> files;
  std::string reference;
  Path runs_folder = "results";
  TrafficOptions traffic;
  MonitorOptions monitor;
  Path sample_file = "to-label.csv";
  Path page;
  Path markdown;
  bool no_text = false;
  Detail detail = Detail::screen;
};

std::optional<RunSource> reference_of(const MonitorFlags& flags, const Invocation& invocation) {
  if (flags.reference.empty()) return std::nullopt;
  const std::vector<RunSource> sources =
      runs_to_show({flags.reference}, flags.runs_folder, invocation).sources;
  if (sources.size() != 1)
    throw Error(fmt::format("--reference {} stands for {}", flags.reference,
                            counted(sources.size(), "run")),
                {"name one run's folder, or a file"});
  return sources.front();
}

// Without the verdicts, which would sway whoever labels them.
std::string write_sample(std::span<const CaseToLabel> cases, const Path& file) {
  if (std::filesystem::exists(file))
    throw Error(Place{file.string()}, "it exists, and may hold labels",
                {"name another file with -o"});
  std::string rows = "id,text,label\n";
  for (const CaseToLabel& each : cases)
    rows += csv_row(std::array{each.id, each.text, std::string()});
  write_output(file, rows);
  return fmt::format(
      "Wrote {0} to {1}. Fill in their labels from the top, then run this again with --labels {1} "
      "in place of --sample.",
      counted(cases.size(), "case"), file.string());
}

ExitStatus run_monitor(const MonitorFlags& flags, Invocation& invocation) {
  TrafficOptions reading = flags.traffic;
  reading.file = completed(LoadOptions{reading.file}, invocation).file;
  const Traffic traffic = read_traffic(flags.files, reference_of(flags, invocation), reading);
  MonitorReport report{monitor(traffic, flags.monitor), flags.detail};
  for (PeriodFigures& period : report.found.periods) {
    if (flags.no_text) period.topics.clear();
  }
  if (!flags.page.empty())
    write_output(flags.page, page_html({"Monitor", "monitor", {{"monitor", dump_json(report)}}}));
  if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(report));
  if (reading.sample > 0) report.next_step = write_sample(traffic.to_label, flags.sample_file);
  invocation.console.show(report);
  return report.found.judged().drift() == true ? ExitStatus::found : ExitStatus::ok;
}

}  // namespace

Command monitor_command() {
  const auto flags = std::make_shared<MonitorFlags>();
  TrafficOptions& traffic = flags->traffic;
  return {
      .name = "monitor",
      .summary = "Drift and true shares, from verdicts with few labels or none",
      .example = "assay monitor today.jsonl --reference last-month.jsonl",
      .parameters = joined({
          {required("files", texts_value(flags->files, "FILE..."),
                    "Rows with what was `predicted`; a period each, the oldest first"),
           option("--reference", path_or_name_value(flags->reference, "RUN|FILE"),
                  "The verdicts to test for drift against"),
           option("--by", text_value(traffic.by, "day|week|month|KEY"),
                  "Make periods by the rows' times, or by a column"),
           option("--text-column", text_value(traffic.text_column, "NAME"), "The column of texts"),
           option("--confidence-column", text_value(traffic.confidence_column, "NAME"),
                  "The column of confidences"),
           option("--time-column", text_value(traffic.time_column, "NAME"), "The column of times"),
           date_order_parameter(traffic.file.table),
           option("--sample", count_value(traffic.sample, 1, 1'000'000), "Draw N cases to label"),
           option("-o,--output", path_value(flags->sample_file, "FILE"),
                  "Where they go (default to-label.csv)"),
           option("--labels", path_value(traffic.labels, "FILE"),
                  "That sample, with its labels filled in"),
           option("--seed", count_value(traffic.seed, 0), "For the samples (default 0)"),
           option("--alpha", number_value(flags->monitor.alpha, 1e-9, 0.05),
                  "The chance of a false alarm (default 0.05)"),
           option("--min-shift", number_value(flags->monitor.min_shift, 0, 1),
                  "The least that is worth an alarm (default 0.03)"),
           option("--html", page_value(flags->page, "monitor.html"),
                  "Also write a page (default monitor.html)"),
           option("--markdown", path_value(flags->markdown, "FILE"),
                  "Also write the report as Markdown"),
           option("--no-text", switch_value(flags->no_text),
                  "Leave out the topics, which quote the texts"),
           runs_folder_parameter(flags->runs_folder)},
          prediction_parameters(traffic.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_monitor(*flags, invocation); },
  };
}

}  // namespace assay::cli
