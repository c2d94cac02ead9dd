#include "cli/arguments/reading_parameters.h"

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

std::vector<Parameter> table_and_label_parameters(TableOptions& table, LabelOptions& labels) {
  return {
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

std::vector<Parameter> corpus_parameters(ReadOptions& options) {
  const std::vector<std::pair<std::string, char>> marks{{"point", '.'}, {"comma", ','}};
  const std::vector<std::pair<std::string, DateOrder>> orders{{"dmy", DateOrder::day_first},
                                                              {"mdy", DateOrder::month_first},
                                                              {"ymd", DateOrder::year_first}};
  std::vector<Parameter> all{
      option("--text-column", texts_value(options.text_columns, "NAME"),
             "The corpus's column of texts; twice for a pair"),
      option("--label-column", text_value(options.label_column, "NAME"),
             "The corpus's column of labels"),
      option("--label-file", path_value(options.label_file, "FILE"),
             "A label a line, for a corpus of a text a line"),
      option("--decimal-mark", choice_value(options.table.decimal_mark, marks),
             "Where a column of numbers does not show it"),
      option("--date-order", choice_value(options.table.date_order, orders),
             "Where a column of dates does not show it"),
  };
  for (Parameter& each : table_and_label_parameters(options.table, options.labels))
    all.push_back(std::move(each));
  // An assay.toml describes its corpus, and not the predictions that come from elsewhere.
  for (Parameter& each : all) each.is_setting = true;
  return all;
}

std::vector<Parameter> prediction_parameters(PredictionFileOptions& options) {
  std::vector<Parameter> all{
      option("--label-column", text_value(options.label_column, "NAME"),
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
