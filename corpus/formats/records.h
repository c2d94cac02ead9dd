#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/io/byte_source.h"
#include "support/io/files.h"
#include "support/limits.h"
#include "support/text/timestamp.h"

namespace assay {

// One cell of a table, or one member of a JSON object.
struct Field {
  // A table's cell is `text`, or `null` when it is empty.
  enum class Type { null, text, number, flag, list, object };

  std::string_view name;
  Type type = Type::null;
  std::string_view value;          // A text unescaped; anything else as JSON spells it.
  double number = NAN;             // Where the file types it as one.
  std::span<const Field> members;  // Of a JSON list or object near the top, if they are at hand.
  const std::vector<std::string>* class_names = nullptr;  // By id, where the file names them.
};

// One row. It is valid only during the call that is given it.
struct Record {
  std::size_t line = 0;
  std::span<const Field> fields;
  bool has_header = false;  // If so, every row has the same fields in the same order.
  char delimiter = 0;       // Of a table in text.
};

// What the user says of a table that it does not show itself.
struct TableOptions {
  bool no_header = false;
  std::string sheet;  // Of a workbook. Empty for the first.
  char decimal_mark = 0;
  DateOrder date_order = DateOrder::unknown;
  std::string weight_column;  // Empty: "sample_weight", if there is one.
  bool unweighted = false;
};

constexpr const char* no_header_hint =
    "if the first row is data, give --no-header, and name columns by number from 1";

struct RecordOptions {
  // Column names that tell the header from a title above it, as `column_key` gives them.
  std::vector<std::string> known_columns;
  Limits limits;
  Notify notify = ignore_notice;
  std::size_t piece_bytes = mebibyte / 4;
  TableOptions table;
  std::optional<std::size_t> most_rows;  // That the taker allows. Some files state their rows.
  bool may_be_labelled_lines = false;    // Whether a line may be a label and then a text.
  bool blanks_are_sets = false;          // Whether an empty cell is a list of no labels.

  // Columns of which only `Field::number` is wanted, where a file has it. Spelling it is slow.
  std::function<bool(std::string_view name)> wants_number_alone;
};

using TakeRecord = std::function<void(const Record&)>;

// Streams the rows of JSON Lines, a JSON array of objects, a CSV or TSV table, a workbook, or a
// Parquet or Arrow file; of standard input for "-". Rows with nothing in them are passed over; a
// broken one is an Error.
void read_records(const Path& path, const RecordOptions& options, const TakeRecord& take);

// The same for unpacked bytes, which messages call `file`.
void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const TakeRecord& take);

// Takes the rows of one piece of a file after another.
class PieceReader {
 public:
  virtual ~PieceReader() = default;

  // Forgets any rows since the last `finish`. Other readers are in `start` and `take` meanwhile.
  virtual void start(bool has_first_row) = 0;
  virtual void take(const Record& record) = 0;

  // One reader at a time, in the order of the file.
  virtual void finish() = 0;
};

using MakePieceReader = std::function<std::unique_ptr<PieceReader>()>;

// The same rows, notices and errors, from a reader on each core. A JSON list and a workbook have
// only one.
void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const MakePieceReader& make_reader);

Error too_many_rows(const Place& place, std::size_t most);

// A column's name as it is compared: in lower case, trimmed, with "_" for spaces and hyphens.
std::string column_key(std::string_view name);

// Whether a column of that name holds the weights of the cases.
inline bool holds_weights(std::string_view name, const TableOptions& table) {
  const std::string key = column_key(name);
  return !table.unweighted &&
         (table.weight_column.empty() ? key == "sample_weight" || key == "sample_weights"
                                      : key == column_key(table.weight_column));
}

// A field's number, written with a decimal point or a decimal comma, or as a percentage.
std::optional<double> number_in(const Field& field);

// A list or a dictionary as Python prints it, which pandas writes into a cell.
std::string python_as_json(std::string_view text);

// The texts of a JSON list, also when a table's cell holds it. Any other text is a list of one.
std::vector<std::string> texts_in(const Field& field, const Place& place);

// Gives `take` each member of a JSON object, also when a table's cell holds it. False if the field
// is no object. `take` must not call this or `texts_in`, which reuse the members' memory.
bool members_in(const Field& field, const std::function<void(const Field&)>& take);

// The same for the items of a list.
bool items_in(const Field& field, const std::function<void(const Field&)>& take);

}  // namespace assay
