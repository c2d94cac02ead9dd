#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "corpus/arrow/cells.h"
#include "corpus/arrow/status.h"

namespace assay {
namespace {

constexpr std::int64_t rows_a_batch = 4096;

// Parquet's library throws where Arrow's gives a status.
auto caught(const auto& act) {
  try {
    return act();
  } catch (const parquet::ParquetException& fault) {
    throw ArrowFault(fault.what(), std::string_view(fault.what()).find("Out of memory") !=
                                       std::string_view::npos);
  } catch (const std::length_error& fault) {
    throw ArrowFault(fault.what(), false);
  } catch (const std::bad_alloc& fault) {
    throw ArrowFault(fault.what(), true);
  }
}

class OpenFile final : public ArrowFile {
 public:
  // The system's allocator, since Arrow's own reserves a gigabyte of address space.
  OpenFile(std::string_view bytes, const RecordOptions& options)
      : pool_(arrow::system_memory_pool(),
              static_cast<std::int64_t>(
                  std::min<std::size_t>(options.limits.archive_bytes, INT64_MAX / 2) + mebibyte)) {
    const auto input =
        std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
    const arrow::ipc::IpcReadOptions reading{.memory_pool = &pool_, .use_threads = false};
    if (bytes.starts_with("PAR1")) {
      open_parquet(input);
    } else if (bytes.starts_with("ARROW1")) {
      indexed_ = value_of(arrow::ipc::RecordBatchFileReader::Open(input, reading));
    } else {
      // Without this mark, a stream that was cut between batches would pass for a whole one.
      if (!bytes.ends_with(std::string_view("\xFF\xFF\xFF\xFF\0\0\0\0", 8)))
        throw ArrowFault("the stream has no end", false);
      batches_ = value_of(arrow::ipc::RecordBatchStreamReader::Open(input, reading));
    }
    columns_ = columns_of(*(indexed_ ? indexed_->schema() : batches_->schema()), options);
  }

  OpenFile(const std::shared_ptr<arrow::Table>& table, const RecordOptions& options)
      : pool_(arrow::system_memory_pool(), 0),
        columns_(columns_of(*table->schema(), options)),
        stated_rows_(table->num_rows()) {
    const auto batches = std::make_shared<arrow::TableBatchReader>(table);
    batches->set_chunksize(rows_a_batch);
    batches_ = batches;
  }

  std::size_t stated_bytes() const override { return stated_bytes_; }
  std::size_t stated_rows() const override { return stated_rows_; }

  ArrowBatch next() override {
    std::shared_ptr<arrow::RecordBatch> batch;
    while (!batch || batch->num_rows() == 0) {
      batch = caught([&] { return next_stored(); });
      if (!batch) return {};
    }
    check(batch->Validate());
    const std::size_t first_row = std::exchange(rows_, rows_ + batch->num_rows());
    // A row takes some room, even if all its cells are null.
    const std::size_t rows = batch->num_rows();
    return {
        rows, rows + arrow::util::TotalBufferSize(*batch),
        [this, batch, first_row](const TakeRecord& take) { each_row(*batch, first_row, take); }};
  }

 private:
  void open_parquet(const std::shared_ptr<arrow::io::BufferReader>& input) {
    parquet::ReaderProperties properties(&pool_);
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties to_arrow(/*use_threads=*/false);
    to_arrow.set_batch_size(rows_a_batch);
    to_arrow.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(input, properties));
    const std::shared_ptr<parquet::FileMetaData> stated = builder.raw_reader()->metadata();
    stated_rows_ = std::max<std::int64_t>(stated->num_rows(), 0);
    for (int at = 0; at < stated->num_row_groups(); ++at) {
      stated_bytes_ +=
          std::clamp<std::int64_t>(stated->RowGroup(at)->total_byte_size(), 0, INT64_C(1) << 44);
    }
    parquet_ = value_of(builder.memory_pool(&pool_)->properties(to_arrow)->Build());
    batches_ = value_of(parquet_->GetRecordBatchReader());
  }

  std::shared_ptr<arrow::RecordBatch> next_stored() {
    if (!indexed_) return value_of(batches_->Next());
    return next_index_ < indexed_->num_record_batches()
               ? value_of(indexed_->ReadRecordBatch(next_index_++))
               : nullptr;
  }

  void each_row(const arrow::RecordBatch& batch, std::size_t first_row,
                const TakeRecord& take) const {
    check(batch.ValidateFull());
    const arrow::ArrayVector& arrays = batch.columns();
    std::vector<Field> fields;
    fields.reserve(columns_.size());
    for (const ArrowColumn& column : columns_) fields.push_back({.name = column.name});
    std::vector<std::string> spelled(fields.size());
    for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
      for (std::size_t at = 0; at < fields.size(); ++at)
        read_cell(*arrays[columns_[at].index], row, columns_[at], fields[at], spelled[at]);
      const auto is_filled = [](const Field& field) { return field.type != Field::Type::null; };
      if (std::ranges::any_of(fields, is_filled)) take({first_row + row + 1, fields, true});
    }
  }

  arrow::CappedMemoryPool pool_;
  std::unique_ptr<parquet::arrow::FileReader> parquet_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> indexed_;
  int next_index_ = 0;
  std::vector<ArrowColumn> columns_;
  std::size_t stated_bytes_ = 0;
  std::size_t stated_rows_ = 0;
  std::size_t rows_ = 0;
};

std::unique_ptr<ArrowFile> open_file(std::string_view bytes, const RecordOptions& options) {
  return caught([&] { return std::make_unique<OpenFile>(bytes, options); });
}

OpenArrow import_stream(void* stream) {
  const std::shared_ptr<arrow::Table> table = value_of(
      value_of(arrow::ImportRecordBatchReader(static_cast<ArrowArrayStream*>(stream)))->ToTable());
  return
      [table](const RecordOptions& options) { return std::make_unique<OpenFile>(table, options); };
}

std::shared_ptr<arrow::Array> column_array(const TextTable& table, std::size_t column) {
  arrow::LargeStringBuilder texts(arrow::system_memory_pool());
  arrow::DoubleBuilder numbers(arrow::system_memory_pool());
  const bool holds_numbers = table.holds_numbers[column];
  arrow::ArrayBuilder& either = holds_numbers ? static_cast<arrow::ArrayBuilder&>(numbers) : texts;
  for (const std::vector<std::string>& row : table.rows) {
    const std::string& cell = row[column];
    double number = NAN;
    if (holds_numbers) std::from_chars(cell.data(), cell.data() + cell.size(), number);
    check(cell.empty()    ? either.AppendNull()
          : holds_numbers ? numbers.Append(number)
                          : texts.Append(cell));
  }
  return value_of(either.Finish());
}

std::string to_parquet(const TextTable& table) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const std::string& name : table.header) {
    arrays.push_back(column_array(table, arrays.size()));
    fields.push_back(arrow::field(name, arrays.back()->type()));
  }
  const auto output =
      value_of(arrow::io::BufferOutputStream::Create(4096, arrow::system_memory_pool()));
  const auto properties = parquet::WriterProperties::Builder()
                              .memory_pool(arrow::system_memory_pool())
                              ->compression(parquet::Compression::SNAPPY)
                              ->build();
  check(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields), arrays),
                                   arrow::system_memory_pool(), output, 1 << 17, properties));
  return value_of(output->Finish())->ToString();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const ArrowModule assay_arrow_module_2{
    open_file, to_parquet, import_stream};

}  // namespace assay
