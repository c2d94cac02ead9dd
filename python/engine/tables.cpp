#include "python/engine/tables.h"

#include <fmt/core.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>
#include <utf8proc.h>

#include <cstring>
#include <deque>
#include <variant>

#include "corpus/formats/number_field.h"
#include "corpus/label_sets.h"
#include "support/text/name_table.h"

namespace assay::python {
namespace {

namespace nb = nanobind;

constexpr std::size_t rows_a_batch = 4096;

using Array = nb::ndarray<nb::ro, nb::device::cpu>;

// Sets all but the field's name, from any thread and without the interpreter's lock.
using ReadCell = std::function<void(std::size_t row, bool wants_number_alone, Field& field,
                                    std::string& spelled)>;

void set_flag(bool flag, Field& field) {
  field.type = Field::Type::flag;
  field.value = flag ? "true" : "false";
}

template <typename Number>
ReadCell number_reader(const Array& array) {
  return [array, cells = static_cast<const Number*>(array.data()), step = array.stride(0)](
             std::int64_t row, bool wants_number_alone, Field& field, std::string& spelled) {
    if constexpr (std::is_same_v<Number, bool>) {
      set_flag(cells[row * step], field);
    } else {
      set_number(cells[row * step], wants_number_alone, field, spelled);
    }
  };
}

template <typename Number, typename... Others>
ReadCell reader_of_numbers(const Array& array) {
  if (array.dtype() == nb::dtype<Number>()) return number_reader<Number>(array);
  if constexpr (sizeof...(Others) > 0) return reader_of_numbers<Others...>(array);
  throw nb::type_error("an array of this type must be converted first");
}

ReadCell reader_of_code_points(const Array& array) {
  return [array](std::int64_t row, bool, Field& field, std::string& spelled) {
    const auto* points = static_cast<const std::int32_t*>(array.data()) + row * array.stride(0);
    std::size_t length = array.shape(1);
    while (length > 0 && points[length - 1] == 0) --length;
    spelled.resize(4 * length);
    auto* const start = reinterpret_cast<utf8proc_uint8_t*>(spelled.data());
    std::size_t size = 0;
    for (const std::int32_t point : std::span(points, length))
      size += utf8proc_encode_char(point < 0x80 || utf8proc_codepoint_valid(point) ? point : 0xFFFD,
                                   start + size);
    field.type = Field::Type::text;
    field.value = {spelled.data(), size};
  };
}

ReadCell reader_of_indicators(const Array& array, const std::vector<std::string>& labels) {
  return [array, labels](std::int64_t row, bool, Field& field, std::string& spelled) {
    const bool* marks = static_cast<const bool*>(array.data()) + row * array.stride(0);
    std::vector<std::string> members;
    for (std::int64_t at = 0; at < std::ssize(labels); ++at) {
      if (marks[at * array.stride(1)]) members.push_back(labels[at]);
    }
    field.type = Field::Type::list;
    field.value = spelled = label_set(std::move(members));
  };
}

// A text stays in its Python object, which cannot change.
class ObjectCells {
 public:
  ObjectCells(nb::tuple objects, const std::string& column, Place place, nb::handle spell)
      : objects_(std::move(objects)) {
    cells_.reserve(nb::len(objects_));
    for (const nb::handle object : objects_) {
      ++place.line;
      try {
        cells_.push_back(cell_of(object, spell));
      } catch (const nb::python_error& fault) {
        if (!fault.matches(PyExc_Exception)) throw;
        throw Error(
            place, fmt::format("\"{}\" cannot be read: {}", column, nb::str(fault.value()).c_str()),
            {"make it a text, a number or a list, or leave the column out"});
      }
    }
  }
  ObjectCells(const ObjectCells&) = delete;
  ObjectCells& operator=(const ObjectCells&) = delete;

  ~ObjectCells() {
    const nb::gil_scoped_acquire held;
    objects_.reset();
  }

  void read(std::size_t row, bool wants_number_alone, Field& field, std::string& spelled) const {
    const Cell& cell = cells_[row];
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
      field.type = Field::Type::text;
      field.value = *text;
    } else if (const auto* whole = std::get_if<std::int64_t>(&cell)) {
      set_number(*whole, wants_number_alone, field, spelled);
    } else if (const auto* number = std::get_if<double>(&cell)) {
      set_number(*number, wants_number_alone, field, spelled);
    } else if (const auto* flag = std::get_if<bool>(&cell)) {
      set_flag(*flag, field);
    } else {
      field.value = *std::get<const std::string*>(cell);
      field.type = field.value.starts_with('[') ? Field::Type::list : Field::Type::object;
    }
  }

 private:
  using Cell = std::variant<double, std::int64_t, bool, std::string_view, const std::string*>;

  Cell cell_of(nb::handle object, nb::handle spell) {
    PyObject* const raw = object.ptr();
    if (PyUnicode_CheckExact(raw)) {
      Py_ssize_t size = 0;
      const char* text = PyUnicode_AsUTF8AndSize(raw, &size);
      if (text == nullptr) throw nb::python_error();
      return std::string_view(text, size);
    }
    if (object.is_none()) return double{NAN};
    if (PyBool_Check(raw)) return raw == Py_True;
    if (PyFloat_Check(raw)) return PyFloat_AsDouble(raw);
    if (std::int64_t whole = 0; PyLong_CheckExact(raw) && nb::try_cast(object, whole)) return whole;
    std::string json = nb::cast<std::string>(spell(object));
    if (json.starts_with('[') || json.starts_with('{'))
      return &spelled_.emplace_back(std::move(json));
    const Json value = json_in(json);
    if (value.is_null()) return double{NAN};
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number_float() && json.find_first_of(".e") != json.npos)
      return value.get<double>();
    if (value.is_number_integer() && json.size() < 19) return value.get<std::int64_t>();
    return std::string_view(
        spelled_.emplace_back(value.is_string() ? value.get<std::string>() : json));
  }

  nb::object objects_;
  std::vector<Cell> cells_;
  std::deque<std::string> spelled_;
};

struct Columns {
  std::vector<std::string> names;
  std::vector<ReadCell> readers;
  bool keeps_empty_rows = false;
  std::vector<std::size_t> chosen_rows;  // Empty: all.

  void each_row(std::size_t first, std::size_t end, const std::vector<char>& wants_number_alone,
                const TakeRecord& take) const {
    std::vector<Field> fields(names.size());
    std::vector<std::string> spelled(names.size());
    for (std::size_t next = first; next < end; ++next) {
      const std::size_t row = chosen_rows.empty() ? next : chosen_rows[next];
      bool is_kept = keeps_empty_rows;
      for (std::size_t at = 0; at < fields.size(); ++at) {
        fields[at] = {.name = names[at]};
        readers[at](row, wants_number_alone[at] != 0, fields[at], spelled[at]);
        is_kept = is_kept || !fields[at].value.empty() || fields[at].type == Field::Type::number;
      }
      if (is_kept) take({row + 1, fields, true});
    }
  }
};

ReadCell reader_of(const nb::tuple& column, std::size_t rows, const std::string& table,
                   nb::handle spell) {
  if (nb::len(nb::handle(column[1])) != rows) throw nb::value_error("the columns differ in length");
  if (nb::isinstance<nb::tuple>(column[1])) {
    return std::bind_front(
        &ObjectCells::read,
        std::make_shared<const ObjectCells>(nb::borrow<nb::tuple>(column[1]),
                                            nb::cast<std::string>(column[0]), Place{table}, spell));
  }
  const auto array = nb::cast<Array>(column[1]);
  if (array.ndim() == 1)
    return reader_of_numbers<std::int64_t, double, float, bool, std::int32_t, std::int16_t,
                             std::int8_t, std::uint8_t>(array);
  if (array.dtype() == nb::dtype<std::uint32_t>()) return reader_of_code_points(array);
  return reader_of_indicators(array, nb::cast<std::vector<std::string>>(column[2]));
}

MemoryTable table_from(const std::string& name, std::size_t rows, Columns columns) {
  const auto table = std::make_shared<const Columns>(std::move(columns));
  const auto open = [table, rows](const RecordOptions& options) -> NextRows {
    std::vector<char> alone;
    for (const std::string& column : table->names)
      alone.push_back(
          static_cast<char>(options.wants_number_alone && options.wants_number_alone(column)));
    return [table, rows, alone, next = std::size_t{0}]() mutable -> SomeRows {
      if (next == rows) return {};
      const std::size_t first = std::exchange(next, std::min(next + rows_a_batch, rows));
      return std::bind_front(&Columns::each_row, table, first, next, alone);
    };
  };
  return {name, rows, open};
}

// Of two arrays of numbers, by their bits. Null where that would save little.
std::shared_ptr<const DistinctRows> distinct_rows(const std::string& name, Columns columns,
                                                  const std::array<Array, 2>& arrays) {
  const std::size_t rows = arrays[0].shape(0);
  const auto bits_of = [](const Array& array) {
    const auto size = static_cast<std::int64_t>(array.itemsize());
    return [cells = static_cast<const char*>(array.data()), size,
            step = array.stride(0) * size](std::int64_t row) {
      std::uint64_t bits = 0;
      if (size == 8) std::memcpy(&bits, cells + row * step, 8);  // A known size needs no call.
      if (size < 8) std::memcpy(&bits, cells + row * step, size);
      return bits;
    };
  };
  const auto left = bits_of(arrays[0]);
  const auto right = bits_of(arrays[1]);
  DistinctRows distinct;
  distinct.of_row.reserve(rows);
  NameTable pairs;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::array pair{left(row), right(row)};
    const std::uint32_t number =
        pairs.add({reinterpret_cast<const char*>(pair.data()), sizeof pair});
    if (number == distinct.counts.size()) {
      if (number >= rows / 4) return nullptr;
      distinct.counts.push_back(0);
      columns.chosen_rows.push_back(row);
    }
    ++distinct.counts[number];
    distinct.of_row.push_back(number);
  }
  distinct.table = table_from(name, pairs.size(), std::move(columns));
  return std::make_shared<const DistinctRows>(std::move(distinct));
}

}  // namespace

MemoryTable table_of_columns(const std::string& name, std::size_t rows, const nb::list& columns,
                             nb::handle spell, bool keeps_empty_rows) {
  Columns all{.keeps_empty_rows = keeps_empty_rows};
  std::vector<Array> of_numbers;
  for (const nb::handle column : columns) {
    all.names.push_back(nb::cast<std::string>(column[0]));
    all.readers.push_back(reader_of(nb::cast<nb::tuple>(column), rows, name, spell));
    if (Array array; !nb::isinstance<nb::tuple>(column[1]) && nb::try_cast(column[1], array) &&
                     array.ndim() == 1)
      of_numbers.push_back(array);
  }
  MemoryTable table = table_from(name, rows, all);
  if (rows > 0 && columns.size() == 2 && of_numbers.size() == 2)
    table.distinct = distinct_rows(name, std::move(all), {of_numbers[0], of_numbers[1]});
  return table;
}

}  // namespace assay::python
