#pragma once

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
  std::string_view value;  // A text unescaped; anything else as JSON spells it.
};

// One row. It is valid only during the call that is given it.
struct Record {
  std::size_t line = 0;
  std::span<const Field> fields;
};

struct RecordOptions {
  // Column names that tell the header from a title above it, as `column_key` gives them.
  std::vector<std::string> known_columns;
  Limits limits;
  Notify notify = ignore_notice;
};

using TakeRecord = std::function<void(const Record&)>;

// Streams the rows of a JSON Lines file, a JSON array of objects, or a CSV or TSV table; of
// standard input for "-". Rows with nothing in them are passed over; a broken one is an Error.
void read_records(const Path& path, const RecordOptions& options, const TakeRecord& take);

// The same for unpacked bytes, which messages call `file`.
void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const TakeRecord& take);

// A column's name as it is compared: in lower case, trimmed, with "_" for spaces and hyphens.
std::string column_key(std::string_view name);

// A field's number, written with a decimal point or a decimal comma, or as a percentage.
std::optional<double> number_in(const Field& field);

// The texts of a JSON list, also when a table's cell holds it. Any other text is a list of one.
std::vector<std::string> texts_in(const Field& field, const Place& place);

// Gives `take` each member of a JSON object, also when a table's cell holds it. False if the field
// is no object. `take` must not call this or `texts_in`, which reuse the members' memory.
bool members_in(const Field& field, const std::function<void(const Field&)>& take);

}  // namespace assay
