#pragma once

#include <string>
#include <string_view>

#include "corpus/formats/records.h"

namespace assay {

// The rows of one sheet of an .xlsx file, read as a table. A record's line is its row's number.
void read_workbook(std::string_view zip, const std::string& file, const RecordOptions& options,
                   const TakeRecord& take);

}  // namespace assay
