#include "corpus/arrow/cells.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <arrow/util/utf8.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "corpus/arrow/status.h"
#include "corpus/formats/number_field.h"

namespace assay {
namespace {

using Type = arrow::Type;

template <typename Array>
const Array& as(const arrow::Array& array) {
  return static_cast<const Array&>(array);
}

template <typename Number>
void set_number_or_class(Number number, const ArrowColumn& column, Field& field,
                         std::string& spelled) {
  if (!std::is_integral_v<Number> || column.class_names.empty())
    return set_number(number, column.wants_number_alone, field, spelled);
  field.number = static_cast<double>(number);
  if (field.number == -1) return;
  if (field.number < 0 || field.number >= column.class_names.size())
    throw ArrowFault("a class in \"" + column.name + "\" has no name", false);
  field.type = Field::Type::text;
  field.value = column.class_names[static_cast<std::size_t>(number)];
  field.class_names = &column.class_names;
}

void set_text(std::string_view text, Field& field) {
  field.type = Field::Type::text;
  field.value = text;
}

void append_json(const arrow::Array& array, std::int64_t row, const ArrowColumn& column,
                 std::string& json) {
  Field field;
  std::string spelled;
  read_cell(array, row, {.name = column.name, .class_names = column.class_names}, field, spelled);
  const bool is_infinite = field.type == Field::Type::number && std::isnan(field.number);
  if (field.type == Field::Type::text) {
    json += nlohmann::json(field.value).dump();
  } else {
    json += field.type == Field::Type::null || is_infinite ? "null" : field.value;
  }
}

void set_list(const arrow::Array& items, const ArrowColumn& column, Field& field,
              std::string& spelled) {
  spelled = "[";
  for (std::int64_t at = 0; at < items.length(); ++at)
    append_json(items, at, column, spelled.append(at > 0 ? "," : ""));
  field.type = Field::Type::list;
  field.value = spelled += ']';
}

void set_object(const arrow::StructArray& array, std::int64_t row, Field& field,
                std::string& spelled) {
  spelled = "{";
  for (int at = 0; at < array.num_fields(); ++at) {
    spelled.append(at > 0 ? "," : "")
        .append(nlohmann::json(array.type()->field(at)->name())
                    .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    append_json(*array.field(at), row, {}, spelled += ':');
  }
  field.type = Field::Type::object;
  field.value = spelled += '}';
}

std::vector<std::string> class_names_in(const nlohmann::json& feature) {
  for (const char* place : {"/names", "/feature/names", "/0/names"}) {
    const nlohmann::json::json_pointer pointer(place);
    if (!feature.contains(pointer) || !feature[pointer].is_array()) continue;
    std::vector<std::string> names;
    for (const nlohmann::json& name : feature[pointer])
      names.push_back(name.is_string() ? name.get<std::string>() : name.dump());
    return names;
  }
  return {};
}

}  // namespace

std::vector<ArrowColumn> columns_of(const arrow::Schema& schema, const RecordOptions& options) {
  arrow::util::InitializeUTF8();
  const std::string stated =
      schema.metadata() ? schema.metadata()->Get("huggingface").ValueOr("") : "";
  const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth < 10; };
  const nlohmann::json info = nlohmann::json::parse(stated, is_shallow, false);
  std::vector<ArrowColumn> columns;
  for (int at = 0; at < schema.num_fields(); ++at) {
    const std::string& name = schema.field(at)->name();
    if (!arrow::util::ValidateUTF8(name)) throw ArrowFault("a column's name is not UTF-8", false);
    if (name.starts_with("__index_level_")) continue;
    const auto feature = nlohmann::json::json_pointer("/info/features") / name;
    columns.push_back(
        {at, name,
         info.contains(feature) ? class_names_in(info[feature]) : std::vector<std::string>(),
         options.wants_number_alone && options.wants_number_alone(name)});
  }
  return columns;
}

void read_cell(const arrow::Array& array, std::int64_t row, const ArrowColumn& column, Field& field,
               std::string& spelled) {
  field = {.name = field.name};
  if (array.IsNull(row)) return;
  const auto number = [&](auto value) { set_number_or_class(value, column, field, spelled); };
  const auto list = [&](const auto& lists) {
    set_list(*lists.value_slice(row), column, field, spelled);
  };
  // Old writers store text as bytes. Other bytes, such as an image's, are of no use here.
  const auto bytes = [&](std::string_view value) {
    if (arrow::util::ValidateUTF8(value)) set_text(value, field);
  };
  // clang-format off
  switch (array.type_id()) {
    case Type::STRING: return set_text(as<arrow::StringArray>(array).GetView(row), field);
    case Type::LARGE_STRING: return set_text(as<arrow::LargeStringArray>(array).GetView(row), field);
    case Type::STRING_VIEW: return set_text(as<arrow::StringViewArray>(array).GetView(row), field);
    case Type::BINARY: return bytes(as<arrow::BinaryArray>(array).GetView(row));
    case Type::LARGE_BINARY: return bytes(as<arrow::LargeBinaryArray>(array).GetView(row));
    case Type::BINARY_VIEW: return bytes(as<arrow::BinaryViewArray>(array).GetView(row));
    case Type::FIXED_SIZE_BINARY: return bytes(as<arrow::FixedSizeBinaryArray>(array).GetView(row));
    case Type::DOUBLE: return number(as<arrow::DoubleArray>(array).Value(row));
    case Type::FLOAT: return number(as<arrow::FloatArray>(array).Value(row));
    case Type::INT64: return number(as<arrow::Int64Array>(array).Value(row));
    case Type::INT32: return number(as<arrow::Int32Array>(array).Value(row));
    case Type::INT16: return number(as<arrow::Int16Array>(array).Value(row));
    case Type::INT8: return number(int{as<arrow::Int8Array>(array).Value(row)});
    case Type::UINT64: return number(as<arrow::UInt64Array>(array).Value(row));
    case Type::UINT32: return number(as<arrow::UInt32Array>(array).Value(row));
    case Type::UINT16: return number(as<arrow::UInt16Array>(array).Value(row));
    case Type::UINT8: return number(int{as<arrow::UInt8Array>(array).Value(row)});
    case Type::LIST: case Type::MAP: return list(as<arrow::ListArray>(array));
    case Type::LARGE_LIST: return list(as<arrow::LargeListArray>(array));
    case Type::FIXED_SIZE_LIST: return list(as<arrow::FixedSizeListArray>(array));
    case Type::STRUCT: return set_object(as<arrow::StructArray>(array), row, field, spelled);
    case Type::EXTENSION: return read_cell(*as<arrow::ExtensionArray>(array).storage(), row, column, field, spelled);
    default: break;
  }
  // clang-format on
  if (array.type_id() == Type::DICTIONARY) {
    const auto& coded = as<arrow::DictionaryArray>(array);
    return read_cell(*coded.dictionary(), coded.GetValueIndex(row), column, field, spelled);
  }
  // Flags, dates, times and decimals.
  bytes(spelled = value_of(array.GetScalar(row))->ToString());
  if (array.type_id() == Type::BOOL) field.type = Field::Type::flag;
}

}  // namespace assay
