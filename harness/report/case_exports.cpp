#include "harness/report/case_exports.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "corpus/label_sets.h"
#include "harness/compare/pairing.h"
#include "harness/import/each_row.h"
#include "harness/report/junit.h"
#include "harness/store/prediction_columns.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::array answer_columns{
    "predicted",   "raw_predicted", "confidence",        "error",
    "explanation", "citations",     "dropped_citations", "pass_rate"};

struct Answers {
  std::vector<std::string> first;
  std::uint32_t first_repeat = UINT32_MAX;
  double right = 0;
  double repeats = 0;
};

struct CaseRow {
  std::vector<std::string> about;
  std::map<std::string, std::string> slices;
  std::vector<Answers> by_run;
  std::optional<double> weight;
};

std::vector<std::string> answer_cells(const Prediction& row) {
  return {row.predicted,
          row.raw_predicted,
          row.confidence ? fmt::format("{}", *row.confidence) : "",
          row.error ? row.error->message : "",
          row.explanation,
          join(row.citations, "\n"),
          join(row.dropped_citations, "\n")};
}

}  // namespace

TextTable table_of_cases(std::span<const LoadedRun> runs) {
  NameTable ids;
  std::vector<CaseRow> cases;
  std::set<std::string> slices;
  for (std::size_t number = 0; number < runs.size(); ++number) {
    for_each_row(runs[number], [&](const Prediction& row, const Outcome& outcome) {
      const std::string id = case_id(runs[number], outcome.item);
      const std::uint32_t at = ids.add(id);
      if (at == cases.size()) {
        cases.push_back({{id, row.label, row.group, row.text},
                         {row.slices.begin(), row.slices.end()},
                         std::vector<Answers>(runs.size())});
        for (const auto& slice : row.slices) slices.insert(slice.first);
        cases.back().weight = row.weight;
      }
      Answers& answers = cases[at].by_run[number];
      answers.right += outcome.right() ? 1 : 0;
      ++answers.repeats;
      if (outcome.repeat < answers.first_repeat) answers.first = answer_cells(row);
      answers.first_repeat = std::min(answers.first_repeat, outcome.repeat);
    });
  }

  TextTable table{.header = {"id", "label", "group", "text"}};
  std::vector<std::string>& header = table.header;
  for (const std::string& slice : slices) header.push_back(stored_slice_name(slice));
  table.holds_numbers.resize(header.size());
  const bool has_weights =
      std::ranges::any_of(cases, [](const CaseRow& row) { return row.weight.has_value(); });
  if (has_weights) header.emplace_back("sample_weight");
  table.holds_numbers.resize(header.size(), true);
  for (const LoadedRun& run : runs) {
    const std::string prefix = runs.size() > 1 ? run.source.classifier + "." : "";
    for (const std::string column : answer_columns) {
      header.push_back(prefix + column);
      table.holds_numbers.push_back(column == "confidence" || column == "pass_rate");
    }
  }
  for (CaseRow& row : cases) {
    std::vector<std::string> cells = std::move(row.about);
    for (const std::string& slice : slices) cells.push_back(row.slices[slice]);
    if (has_weights) cells.push_back(row.weight ? fmt::format("{}", *row.weight) : "");
    for (Answers& answers : row.by_run) {
      if (answers.repeats > 0)
        answers.first.push_back(fmt::format("{}", answers.right / answers.repeats));
      answers.first.resize(answer_columns.size());
      cells.insert(cells.end(), answers.first.begin(), answers.first.end());
    }
    for (std::string& cell : cells) cell = redact_keys(cell);
    table.rows.push_back(std::move(cells));
  }
  return table;
}

std::string cases_junit(std::span<const LoadedRun> runs, bool names_corpora) {
  std::vector<JunitSuite> suites;
  for (const LoadedRun& run : runs) {
    JunitSuite& suite = suites.emplace_back(
        JunitSuite{names_corpora ? title_in_suite(run.source) : run.source.classifier});
    const bool repeated = run.outcomes.case_count < run.outcomes.rows.size();
    for_each_row(run, [&](const Prediction& row, const Outcome& outcome) {
      JunitCase& test = suite.cases.emplace_back(JunitCase{case_id(run, outcome.item)});
      if (repeated) test.name += fmt::format(" (repeat {})", outcome.repeat);
      if (outcome.right()) return;
      test.result = row.error ? JunitCase::Result::error : JunitCase::Result::failed;
      test.message = row.error ? row.error->message
                               : fmt::format("expected {}, got {}", label_words(row.label),
                                             label_words(row.predicted));
      test.output = row.explanation.empty() ? row.text : row.explanation + "\n\n" + row.text;
    });
  }
  return junit_xml(suites);
}

}  // namespace assay
