#pragma once

#include <map>
#include <set>
#include <string>

#include "corpus/formats/read_corpus.h"
#include "corpus/splits.h"

namespace assay {

// Under which names the slices and other free columns of some cases are written, so that each is
// read back as what it was.
struct ColumnPlan {
  std::set<std::string> own_slices;             // Any other goes into the "slices" object.
  std::map<std::string, std::string> withheld;  // From the name read to the name written.
  bool features_have_columns = true;            // In a table; else they share one cell.
};

ColumnPlan plan_columns(const Cases& cases, const WithheldColumns* withheld);

}  // namespace assay
