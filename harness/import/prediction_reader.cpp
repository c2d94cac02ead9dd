#include "harness/import/prediction_reader.h"

#include <fmt/core.h>

#include "harness/import/prediction_rows.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/run_source.h"
#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {
namespace {

RecordOptions prediction_records(const PredictionFileOptions& options, const Notify& notify) {
  RecordOptions records{prediction_column_names(), options.limits, notify};
  for (const std::string& chosen : {options.label_column, options.predicted_column}) {
    if (!chosen.empty()) records.known_columns.push_back(column_key(chosen));
  }
  return records;
}

// A fault is left for the real reading, which meets it at its place among the others.
ProbabilityColumns find_probability_columns(const Path& file, ReadBuffer& bytes,
                                            const PredictionFileOptions& options) {
  std::error_code absent;
  const RecordOptions quietly = prediction_records(options, ignore_notice);
  const ColumnOfName column_of = [&](std::string_view name) {
    return chosen_column(name, options);
  };
  bool wanted = false;
  const auto until_a_fault = [&](std::unique_ptr<ByteSource> source, const TakeRecord& take) {
    try {
      read_records(std::move(source), input_name(file), quietly, take);
    } catch (const Error&) {
      return;
    }
  };
  until_a_fault(memory_bytes(bytes.peek(tool_log_sample_bytes)), [&](const Record& first) {
    wanted = may_hold_probability_columns(first, column_of);
    throw Error("one row is enough");
  });
  if (!wanted) return {};
  const bool reopens = file != "-" && std::filesystem::is_regular_file(file, absent);
  // A pipe can be read only once, so all of it is kept.
  while (!reopens && !bytes.ended()) bytes.peek(2 * bytes.peek(0).size() + 1);
  return survey_probability_columns(
      [&](const TakeRecord& take) {
        until_a_fault(reopens ? open_bytes(file, options.limits) : memory_bytes(bytes.peek(0)),
                      take);
      },
      column_of);
}

class OrderedSink final : public PredictionSink {
 public:
  explicit OrderedSink(const TakePrediction& take) : take_(take) {}

  void start() override { rows_.clear(); }
  void add(const Prediction& prediction, std::size_t line) override {
    rows_.emplace_back(prediction, line);
  }
  void finish() override {
    for (const auto& [prediction, line] : rows_) take_(prediction, line);
  }

 private:
  const TakePrediction& take_;
  std::vector<std::pair<Prediction, std::size_t>> rows_;
};

}  // namespace

void read_predictions(const Path& file, const PredictionFileOptions& options,
                      const std::function<std::unique_ptr<PredictionSink>()>& make_sink) {
  const RunAddress address = run_address(file);
  auto bytes = std::make_unique<ReadBuffer>(open_bytes(address.file, options.limits));
  if (const ToolLog kind = tool_log_kind(bytes->peek(tool_log_sample_bytes));
      kind != ToolLog::none) {
    const std::unique_ptr<PredictionSink> sink = make_sink();
    read_tool_log(kind, std::move(bytes), address, options,
                  [&](const Prediction& row, std::size_t line) { sink->add(row, line); });
    sink->finish();
    return;
  }
  if (!address.run.empty()) throw file_error(file, "read", ENOENT);
  // A run's own rows are UTF-8 and name their probabilities, and their slices may be called
  // anything.
  const bool is_own =
      file.filename().string().starts_with(predictions_name) && is_run_folder(file.parent_path());
  const ProbabilityColumns probabilities =
      is_own ? ProbabilityColumns() : find_probability_columns(file, *bytes, options);
  if (!probabilities.notice.empty())
    options.notify(fmt::format("{}: {}", input_name(file), probabilities.notice));
  RecordOptions records = prediction_records(options, options.notify);
  if (is_own) records.limits.encoding = "UTF-8";
  std::size_t blank_answers = 0;
  read_records(std::move(bytes), input_name(file), records, [&] {
    return prediction_row_reader(file, options, probabilities, make_sink(), blank_answers);
  });
  if (blank_answers > 0) {
    options.notify(fmt::format("{}: {} with an empty prediction, counted as wrong under {}",
                               file.string(), counted(blank_answers, "row"), abstain_column));
  }
}

void read_predictions(const Path& file, const PredictionFileOptions& options,
                      const TakePrediction& take) {
  read_predictions(file, options, [&] { return std::make_unique<OrderedSink>(take); });
}

}  // namespace assay
