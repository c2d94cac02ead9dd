#include "python/engine/results.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "cli/arguments/console.h"
#include "cli/report_formats.h"
#include "harness/report/case_exports.h"
#include "harness/report/markdown.h"
#include "harness/run/evaluate.h"
#include "python/engine/caller.h"
#include "support/io/inputs.h"
#include "support/json/json_writer.h"
#include "support/text/redact.h"

namespace assay::python {
namespace {

using Texts = std::vector<std::string>;

std::string json_of(const Shown& shown) {
  std::string text;
  write_pretty_json(cli::json_output([&](Json& json) { shown.fill(json); }),
                    [&](std::string_view piece) { text += piece; });
  return text;
}

template <typename Form>
std::string drawn(const Shown& shown, Form page) {
  shown.draw(page);
  return page.text();
}

const RunSummary& run_with_rows(const ShownRuns& runs, std::size_t at) {
  const RunSummary& run = runs.report.runs.at(at);
  if (!run.rows) throw Error(Place{run.source.classifier}, "the run has no cases");
  return run;
}

auto cases_of(const ShownRuns& runs, std::size_t at) {
  TextTable table = table_of_cases({run_with_rows(runs, at).rows.get(), 1});
  if (runs.ids_in_order) {
    std::ranges::stable_sort(
        table.rows, {}, [&](const Texts& row) { return runs.ids_in_order->find(row.front()); });
  }
  return std::tuple(std::move(table.header), std::move(table.holds_numbers), std::move(table.rows));
}

std::vector<Texts> failures_of(const ShownRuns& runs, std::size_t at) {
  std::vector<Texts> failures;
  reread(*run_with_rows(runs, at).rows, [&](const Prediction& row) {
    if (row.error)
      failures.push_back(
          {row.id, row.error->kind, redact_keys(row.error->message), redact_keys(row.raw_reply)});
  });
  return failures;
}

// As a folder below `place`, or with `as_rows` as that file of predictions.
Path save(const ShownRuns& runs, std::size_t at, const Path& place, bool as_rows) {
  const RunSummary& run = run_with_rows(runs, at);
  if (!as_rows) return store_run(run, place);
  std::string lines;
  reread(*run.rows, [&](const Prediction& row) { lines += prediction_line(row); });
  if (place.has_parent_path()) make_folders(place.parent_path());
  forget_input(place);
  write_output(place, lines);
  return place;
}

std::string html_of(const ShownRuns& runs, bool no_text, std::size_t text_budget,
                    nb::handle listener) {
  Caller caller(listener);
  HtmlOptions options{.no_text = no_text, .notify = caller.context().notify};
  if (text_budget > 0) options.text_budget = text_budget;
  std::string page;
  caller.run([&] { page = html_report(runs.report, options); });
  return page;
}

std::vector<std::size_t> ranking_of(const ShownRuns& runs) {
  std::vector<std::size_t> places;
  for (const RunSummary* run : scored_runs(runs.report))
    places.push_back(run - runs.report.runs.data());
  return places;
}

std::vector<std::pair<std::string, Texts>> faults_in(const ShownRuns& runs) {
  std::vector<std::pair<std::string, Texts>> faults;
  for (const Error& fault : faults_of(runs.report))
    faults.emplace_back(printable(fault.what()), fault.hints());
  return faults;
}

ShownRuns one_of(const ShownRuns& runs, std::size_t at) {
  ShownRuns one({{runs.report.runs.at(at)}, runs.report.detail});
  one.report.runs.front().tied_with_best.reset();
  one.report.runs.front().expected_accuracy.reset();
  one.ids_in_order = runs.ids_in_order;
  return one;
}

std::string screen_of(ShownRuns runs, const std::string& detail) {
  runs.report.detail = detail == "full"    ? Detail::full
                       : detail == "brief" ? Detail::brief
                                           : Detail::screen;
  return drawn(runs, Screen(false));
}

}  // namespace

void bind_results(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Shown>(module, "Shown")
      .def("json", json_of, Unlocked())
      .def("text", [](const Shown& shown) { return drawn(shown, Screen(false)); })
      .def("markdown", [](const Shown& shown) { return drawn(shown, MarkdownPage()); });
  nb::class_<ShownRuns, Shown>(module, "Runs")
      .def("screen", screen_of)
      .def("markdown",
           [](const ShownRuns& runs) { return cli::markdown_with_warnings(runs.report); })
      .def("latex", [](const ShownRuns& runs) { return cli::latex_of(runs.report); })
      .def("html", html_of)
      .def("ranking", ranking_of)
      .def("leader",
           [](const ShownRuns& runs, std::size_t at) {
             return std::string(runs.report.runs.at(at).figures.values.leader().name);
           })
      .def("faults", faults_in)
      .def("one", one_of)
      .def("cases", cases_of, Unlocked())
      .def("failures", failures_of, Unlocked())
      .def("save", save, Unlocked());
  module.def("write", [](const Path& file, const std::string& text) {
    forget_inputs();
    write_output(file, text);
  });
}

}  // namespace assay::python
