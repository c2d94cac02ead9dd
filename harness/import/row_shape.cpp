#include "harness/import/row_shape.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "corpus/formats/records.h"
#include "harness/import/prediction_rows.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Form = RowShape::Form;

constexpr std::uint64_t each_byte = 0x0101010101010101;
static_assert(std::endian::native == std::endian::little);

std::uint64_t eight_bytes(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// At the first control character, quote, backslash or `stop`.
inline const char* end_of_text(const char* at, unsigned char stop) {
  using Sixteen = unsigned char __attribute__((vector_size(16)));
  for (;; at += sizeof(Sixteen)) {
    Sixteen bytes;
    std::memcpy(&bytes, at, sizeof bytes);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
        (bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == stop));
    if ((low | high) == 0) continue;
    return at + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
  }
}

const char* end_of_digits(const char* at) {
  for (;; at += 8) {
    const std::uint64_t word = eight_bytes(at) ^ each_byte * '0';
    const std::uint64_t found = ((word + each_byte * 0x76) | word) & each_byte * 0x80;
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
}

const char* end_of_whole_number(const char* at) {
  const char* const end = end_of_digits(at);
  return end - at > 15 || (*at == '0' && end - at > 1) ? nullptr : end;
}

// The value of 1 to 8 digits, by adding neighbours in pairs.
std::uint64_t digits_value(const char* at, std::size_t count) {
  std::uint64_t word = (eight_bytes(at) ^ each_byte * '0') << (64 - 8 * count);
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
}

// A number from 0 to 1, spelled as both JSON and tables allow.
const char* read_chance(const char* at, double& chance) {
  static constexpr std::array<double, 9> tens{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
  if (*at < '0' || *at > '9') return nullptr;
  const char* end = at[1] == '.' ? end_of_digits(at + 2) : at + 1;
  if (end == at + 2) return nullptr;
  if (*end == 'e' || *end == 'E') {
    if (end[1] != '-') return nullptr;
    end = end_of_digits(end + 2);
  } else if (const auto decimals = static_cast<std::size_t>(end - at - 2);
             *at == '0' && decimals < tens.size()) {
    // Both numbers are exact, so the quotient is the nearest double.
    chance = static_cast<double>(digits_value(at + 2, decimals)) / tens[decimals];
    return end;
  }
  const auto [stop, fault] = std::from_chars(at, end, chance);
  return fault == std::errc{} && stop == end && chance <= 1 ? end : nullptr;
}

inline const char* after_literal(const char* at, const std::string& literal) {
  const std::size_t size = literal.size();
  if (size < 8) {
    for (const char expected : literal) {
      if (*at++ != expected) return nullptr;
    }
    return at;
  }
  std::uint64_t differs = eight_bytes(at + size - 8) ^ eight_bytes(literal.data() + size - 8);
  for (std::size_t done = 0; done + 8 < size; done += 8) {
    differs |= eight_bytes(at + done) ^ eight_bytes(literal.data() + done);
  }
  return differs == 0 ? at + size : nullptr;
}

struct FirstField {
  std::string name;
  std::string value;
  Use role;
};

std::vector<FirstField> first_fields(std::string_view start, const std::string& file,
                                     const PredictionFileOptions& options) {
  std::vector<FirstField> fields;
  RecordOptions records{prediction_column_names(), options.limits};
  for (const std::string& chosen : {options.label_column, options.predicted_column}) {
    if (!chosen.empty()) records.known_columns.push_back(column_key(chosen));
  }
  try {
    read_records(memory_bytes(start), file, records, [&](const Record& record) {
      for (const Field& field : record.fields) {
        fields.push_back({std::string(field.name), std::string(field.value),
                          chosen_column(field.name, options).role});
      }
      throw Error("one row is enough");
    });
  } catch (const Error&) {
    return fields;
  }
  return fields;
}

// Finds each value in the line. What lies between them is the shape.
bool cut_into_slots(std::string_view line, bool is_json, std::span<const FirstField> fields,
                    RowShape& shape) {
  for (const FirstField& field : fields) {
    std::size_t at = 0;
    const auto pass = [&](std::string_view text) {
      const bool there = line.substr(at).starts_with(text);
      if (there) at += text.size();
      return there;
    };
    if (!shape.slots.empty() && shape.slots.back().form == Form::quoted && !pass("\""))
      return false;
    if (!(shape.slots.empty() ? !is_json || pass("{") : pass(","))) return false;
    if (is_json) {
      pass(" ");
      if (!pass('"' + field.name + "\":")) return false;
      pass(" ");
    }
    const bool quoted = pass("\"");
    (shape.slots.empty() ? shape.opening : shape.slots.back().after) = line.substr(0, at);
    if (!pass(field.value) || (quoted && field.role == Use::confidence)) return false;
    const Form bare = is_json ? Form::whole_number : Form::cell;
    shape.slots.push_back({field.role, field.role == Use::confidence ? Form::chance
                                       : quoted                      ? Form::quoted
                                                                     : bare});
    line.remove_prefix(at);
  }
  shape.slots.back().after = line;
  const std::string closing =
      std::string(shape.slots.back().form == Form::quoted ? "\"" : "") + (is_json ? "}" : "");
  return line == closing + "\n" || line == closing + "\r\n";
}

std::string_view without_quotes(std::string_view cell) {
  const bool quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  return quoted ? cell.substr(1, cell.size() - 2) : cell;
}

}  // namespace

bool RowShape::has(Use role) const { return std::ranges::count(slots, role, &Slot::role) == 1; }

std::optional<RowShape> shape_of_rows(std::string_view start, const std::string& file,
                                      const PredictionFileOptions& options) {
  std::vector<FirstField> fields = first_fields(start, file, options);
  const std::size_t named = fields.size();
  if (named < 2) return std::nullopt;
  const auto first_line = [](std::string_view text) { return text.substr(0, text.find('\n') + 1); };
  RowShape shape{.rows_offset = start.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
  const bool is_json = start.substr(shape.rows_offset).starts_with('{');
  if (!is_json) {
    const std::string_view header = first_line(start.substr(shape.rows_offset));
    shape.rows_offset += header.size();
    const std::vector<std::string_view> names =
        split(header.substr(0, header.find_first_of("\r\n")), ',');
    if (names.size() == named + 1) {  // The index that pandas and R write.
      const std::string_view row = start.substr(shape.rows_offset);
      fields.insert(fields.begin(),
                    {"", std::string(without_quotes(row.substr(0, row.find(',')))), Use::unused});
    }
    if (!std::ranges::equal(names, fields, {}, without_quotes, &FirstField::name) ||
        header.find('\r') < header.size() - 2) {
      return std::nullopt;
    }
  }
  if (!cut_into_slots(first_line(start.substr(shape.rows_offset)), is_json, fields, shape)) {
    return std::nullopt;
  }
  const std::size_t known = 2 + (shape.has(Use::id) ? 1 : 0) + (shape.has(Use::confidence) ? 1 : 0);
  const auto is_short = [](const FirstField& field) { return field.name.size() < row_padding / 2; };
  if (!shape.has(Use::label) || !shape.has(Use::predicted) || known != named ||
      !std::ranges::all_of(fields, is_short)) {
    return std::nullopt;
  }
  if (!is_json)
    shape.label_heading = std::ranges::find(fields, Use::label, &FirstField::role)->name;
  return shape;
}

const char* match_row(const RowShape& shape, const char* at, PlainRow& row) {
  at = after_literal(at, shape.opening);
  for (const RowShape::Slot& slot : shape.slots) {
    if (at == nullptr) return nullptr;
    const char* const end = slot.form == Form::cell     ? end_of_text(at, ',')
                            : slot.form == Form::quoted ? end_of_text(at, '"')
                            : slot.form == Form::chance ? read_chance(at, row.confidence)
                                                        : end_of_whole_number(at);
    if (end == nullptr || end == at) return nullptr;
    const std::string_view value(at, end);
    const bool may_be_padded = static_cast<signed char>(value.front()) <= ' ' ||
                               static_cast<signed char>(value.back()) <= ' ';
    if (may_be_padded && (trim(value) != value || value.starts_with("\xEF\xBB\xBF")))
      return nullptr;
    if (slot.role == Use::id) row.id = value;
    if (slot.role == Use::label) row.label = value;
    if (slot.role == Use::predicted) row.predicted = value;
    at = after_literal(end, slot.after);
  }
  return at;
}

}  // namespace assay
