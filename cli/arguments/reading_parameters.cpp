#include "cli/arguments/reading_parameters.h"

#include <algorithm>
#include <utility>

#include "corpus/formats/label_cells.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

Value label_map_value(LabelMap& map) {
  return {.placeholder = "FROM=TO",
          .take =
              [&map](const std::string& text) {
                const std::size_t equals = text.find('=');
                if (equals == text.npos || trim(text.substr(equals + 1)).empty())
                  throw Error("takes FROM=TO, such as 0=negative, not \"" + text + "\"");
                map.emplace_back(trim(text.substr(0, equals)), trim(text.substr(equals + 1)));
              },
          .repeatable = true};
}

// A second one makes each a label's column of 0 and 1.
Value label_column_value(std::string& column, LabelOptions& labels) {
  const auto take = [&column, &labels](const std::string& name) {
    if (!column.empty() && column != name) labels.columns.push_back(std::exchange(column, {}));
    if (labels.columns.empty()) {
      column = name;
    } else {
      labels.columns.push_back(name);
    }
  };
  return {.placeholder = "NAME", .take = take, .repeatable = true};
}

Value order_value(std::vector<std::string>& order) {
  const auto take = [&order](const std::string& text) {
    std::ranges::move(parts_of(text, ","), std::back_inserter(order));
  };
  return {.placeholder = "LOW,...,HIGH", .take = take, .repeatable = true};
}

std::vector<Parameter> table_and_label_parameters(TableOptions& table, LabelOptions& labels) {
  const std::vector<std::pair<std::string, TaskKind>> kinds{
      {"single", TaskKind::single}, {"multi", TaskKind::multi}, {"ordinal", TaskKind::ordinal}};
  return {
      option("--kind", choice_value(labels.kind, kinds),
             "One label a case, any number, or one of a scale"),
      option("--label-order", order_value(labels.order), "Of ordinal labels that are no numbers"),
      option("--weight-column", text_value(table.weight_column, "NAME"),
             "The cases' weights (default sample_weight)"),
      option("--unweighted", switch_value(table.unweighted), "Count every case alike"),
      option("--no-header", switch_value(table.no_header),
             "The first row is data; columns go by number from 1"),
      option("--sheet", text_value(table.sheet, "NAME"), "Of a workbook (default: the first)"),
      option("--label-map", label_map_value(labels.map), "Read one label as another"),
      option("--label-separator", text_value(labels.separator, "C"),
             "What joins the labels in a cell"),
      option("--skip-unlabelled", switch_value(labels.skip_unlabelled),
             "Leave out the rows with no gold label"),
  };
}

}  // namespace

Parameter date_order_parameter(TableOptions& table) {
  const std::vector<std::pair<std::string, DateOrder>> orders{{"dmy", DateOrder::day_first},
                                                              {"mdy", DateOrder::month_first},
                                                              {"ymd", DateOrder::year_first}};
  return option("--date-order", choice_value(table.date_order, orders),
                "Where a column of dates does not show it");
}

std::vector<Parameter> corpus_parameters(ReadOptions& options) {
  const std::vector<std::pair<std::string, char>> marks{{"point", '.'}, {"comma", ','}};
  std::vector<Parameter> all{
      option("--text-column", texts_value(options.text_columns, "NAME"),
             "The corpus's column of texts; twice for a pair"),
      option("--label-column", label_column_value(options.label_column, options.labels),
             "The corpus's column of labels; or each label's, of 0 and 1"),
      option("--annotator-column", texts_value(options.labels.annotator_columns, "NAME"),
             "Whose label a row has; or each annotator's column"),
      option("--label-file", path_value(options.label_file, "FILE"),
             "A label a line, for a corpus of a text a line"),
      option("--decimal-mark", choice_value(options.table.decimal_mark, marks),
             "Where a column of numbers does not show it"),
      date_order_parameter(options.table),
  };
  for (Parameter& each : table_and_label_parameters(options.table, options.labels))
    all.push_back(std::move(each));
  // An assay.toml describes its corpus, and not the predictions that come from elsewhere.
  for (Parameter& each : all) each.is_setting = true;
  return all;
}

std::vector<Parameter> prediction_parameters(PredictionFileOptions& options) {
  std::vector<Parameter> all{
      option("--label-column", label_column_value(options.label_column, options.labels),
             "The column of gold labels"),
      option("--predicted-column", text_value(options.predicted_column, "NAME"),
             "The column of predictions"),
      option("--predicted-map", label_map_value(options.labels.predicted_map),
             "Read one prediction as another, and leave gold labels alone"),
      option("--positive", text_value(options.positive, "LABEL"),
             "Of two labels, the one that a lone score is of; `score` adds its curves"),
  };
  for (Parameter& each : table_and_label_parameters(options.table, options.labels))
    all.push_back(std::move(each));
  return all;
}

}  // namespace assay::cli
