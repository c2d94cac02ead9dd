#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/cell_format.h"
#include "corpus/formats/xml_events.h"

namespace assay {

// What a sheet's cells refer to.
struct WorkbookParts {
  struct Sheet {
    std::string name;
    std::string part;  // Its file in the zip.
    bool is_hidden = false;
  };

  std::vector<Sheet> sheets;
  std::vector<std::string> strings;
  std::vector<CellFormat> formats;  // By style.
  bool days_count_from_1904 = false;
  bool awaits_calculation = false;  // Then a formula's 0 may only hold its place.
};

WorkbookParts read_workbook_parts(std::string_view zip, const std::string& file,
                                  const Limits& limits);

// With its escapes, such as _x000D_, undone, and "\n" for every line end.
std::string cell_text(std::string_view stored);

}  // namespace assay
