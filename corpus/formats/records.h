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

namespace assay {

// One cell of a table, or one member of a JSON object.
struct Field {
  // A table's cell is `text`, or `null` when it is empty.
  enum class Type { null, text, number, flag, list, object };

  std::string_view name;
  Type type = Type::null;
  std::string_view value;          // A text unescaped; anything else as JSON spells it.
  double number = NAN;             // Of a JSON number.
  std::span<const Field> members;  // Of a JSON list or object near the top, if they are at hand.
};

// One row. It is valid only during the call that is given it.
struct Record {
  std::size_t line = 0;
  std::span<const Field> fields;
  bool has_header = false;  // If so, every row has the same fields in the same order.
};

struct RecordOptions {
  // Column names that tell the header from a title above it, as `column_key` gives them.
  std::vector<std::string> known_columns;
  Limits limits;
  Notify notify = ignore_notice;
  std::size_t piece_bytes = mebibyte / 4;
};

using TakeRecord = std::function<void(const Record&)>;

// Streams the rows of a JSON Lines file, a JSON array of objects, or a CSV or TSV table; of
// standard input for "-". Rows with nothing in them are passed over; a broken one is an Error.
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

// The same rows, notices and errors, from a reader on each core. A JSON list has only one.
void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const MakePieceReader& make_reader);

// A column's name as it is compared: in lower case, trimmed, with "_" for spaces and hyphens.
std::string column_key(std::string_view name);

// A field's number, written with a decimal point or a decimal comma, or as a percentage.
std::optional<double> number_in(const Field& field);

// The texts of a JSON list, also when a table's cell holds it. Any other text is a list of one.
std::vector<std::string> texts_in(const Field& field, const Place& place);

// Gives `take` each member of a JSON object, also when a table's cell holds it. False if the field
// is no object. `take` must not call this or `texts_in`, which reuse the members' memory.
bool members_in(const Field& field, const std::function<void(const Field&)>& take);

// The same for the items of a list.
bool items_in(const Field& field, const std::function<void(const Field&)>& take);

}  // namespace assay
