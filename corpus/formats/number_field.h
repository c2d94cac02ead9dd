#pragma once

#include <charconv>
#include <cmath>
#include <string>

#include "corpus/formats/records.h"

namespace assay {

// For a table whose cells have types. NaN leaves the field null. See `wants_number_alone`.
template <typename Number>
void set_number(Number number, bool wants_number_alone, Field& field, std::string& spelled) {
  field.number = static_cast<double>(number);
  if (std::isnan(field.number)) return;
  field.type = Field::Type::number;
  if (wants_number_alone && field.number >= 0 && field.number <= 1) return;
  spelled.resize(32);
  field.value = {spelled.data(),
                 std::to_chars(spelled.data(), spelled.data() + spelled.size(), number).ptr};
  if (std::isinf(field.number)) field.number = NAN;
}

}  // namespace assay
