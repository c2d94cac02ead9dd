#include "harness/import/prediction_reader.h"

#include <fmt/core.h>

#include "corpus/formats/memory_table.h"
#include "corpus/formats/row_shaper.h"
#include "harness/import/prediction_rows.h"
#include "harness/import/relabelling.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/run_source.h"
#include "support/io/pipe_copy.h"
#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {
namespace {

RecordOptions prediction_records(const PredictionFileOptions& options) {
  RecordOptions records{.known_columns = prediction_column_names(),
                        .limits = options.limits,
                        .notify = options.notify,
                        .table = options.table,
                        .most_rows = options.most_rows()};
  for (const std::string& chosen : {options.label_column, options.predicted_column}) {
    if (!chosen.empty() && !parse_number(chosen))
      records.known_columns.push_back(column_key(chosen));
  }
  records.blanks_are_sets = !options.labels.separator.empty();
  return records;
}

using ReadRecords = std::function<void(const RecordOptions&, const TakeRecord&)>;

SurveyedColumns survey_columns(const ReadRecords& read, const std::string& file,
                               RecordOptions records, const PredictionFileOptions& options) {
  struct Enough : std::exception {};
  records.notify = ignore_notice;
  const EachRecord each_record = [&](const std::function<bool(const Record&)>& take) {
    RowShaper shaper = prediction_shaper(file, options);
    std::size_t rows = 0;
    try {
      read(records, [&](const Record& record) {
        if (++rows > options.most_rows())
          throw too_many_rows({file, record.line}, options.most_rows());
        if (!take(shaper.shaped(record))) throw Enough();
      });
    } catch (const Enough&) {
      return;
    }
  };
  SurveyedColumns columns = survey_answers(each_record, file, options);
  if (!columns.has_sets && !options.may_lack_gold)
    survey_scores(each_record, file, options, columns);
  return columns;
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

LabelMap read_predictions(const Path& file, const PredictionFileOptions& options,
                          const std::function<std::unique_ptr<PredictionSink>()>& make_sink) {
  const MemoryTable* table = options.in_memory.get();
  const RunAddress address = table != nullptr ? RunAddress{file} : run_address(file);
  const auto open = [&] {
    return options.pipe_copy ? options.pipe_copy->open() : open_bytes(address.file, options.limits);
  };
  auto bytes = table != nullptr ? nullptr : std::make_unique<ReadBuffer>(open());
  if (const ToolLog kind =
          bytes ? tool_log_kind(bytes->peek(tool_log_sample_bytes)) : ToolLog::none;
      kind != ToolLog::none) {
    const std::unique_ptr<PredictionSink> sink = relabelled(make_sink(), options);
    read_tool_log(kind, std::move(bytes), address, options,
                  [&](const Prediction& row, std::size_t line) { sink->add(row, line); });
    sink->finish();
    return {};
  }
  const std::string name = input_name(address.file);
  const auto read = [&](const RecordOptions& how, const auto& taker) {
    if (table != nullptr) return read_records(*table, how, taker);
    read_records(bytes ? std::move(bytes) : open(), name, how, taker);
  };
  RecordOptions records = prediction_records(options);
  if (!address.run.empty() && address.file.extension() != ".xlsx")
    throw file_error(file, "read", ENOENT);
  if (!address.run.empty()) records.table.sheet = address.run;
  // A run's own rows are UTF-8 and name their probabilities, and their slices may be called
  // anything.
  const bool is_own = table == nullptr && file.filename().string().starts_with(predictions_name) &&
                      is_run_folder(file.parent_path());
  if (is_own) records.limits.encoding = "UTF-8";
  const SurveyedColumns columns =
      is_own ? SurveyedColumns{.is_of_a_run = true} : survey_columns(read, name, records, options);
  records.wants_number_alone = [&](std::string_view column) {
    const Use role = columns.column(column, options).role;
    return role == Use::confidence || role == Use::one_probability;
  };
  std::size_t blank_answers = 0;
  read(records, MakePieceReader([&] {
         return prediction_row_reader(file, options, columns, relabelled(make_sink(), options),
                                      blank_answers);
       }));
  if (blank_answers > 0) {
    options.notify(fmt::format("{}: {} with an empty prediction, counted as wrong under {}",
                               file.string(), counted(blank_answers, "row"), abstain_column));
  }
  return columns.other_names;
}

void read_predictions(const Path& file, const PredictionFileOptions& options,
                      const TakePrediction& take) {
  read_predictions(file, options, [&] { return ordered_sink(take); });
}

std::unique_ptr<PredictionSink> ordered_sink(const TakePrediction& take) {
  return std::make_unique<OrderedSink>(take);
}

}  // namespace assay
