#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <vector>

#include "corpus/formats/records.h"

namespace assay {

struct ArrowColumn {
  int index = 0;
  std::string name;
  std::vector<std::string> class_names;  // Of Hugging Face's ClassLabel, or of a list of them.
  bool wants_number_alone = false;
};

std::vector<ArrowColumn> columns_of(const arrow::Schema& schema, const RecordOptions& options);

// Sets all but the field's name. Its value is in the array, the column or `spelled`.
void read_cell(const arrow::Array& array, std::int64_t row, const ArrowColumn& column, Field& field,
               std::string& spelled);

}  // namespace assay
