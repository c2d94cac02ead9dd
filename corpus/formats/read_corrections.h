#pragma once

#include <string>
#include <vector>

#include "support/error.h"
#include "support/io/files.h"
#include "support/limits.h"

namespace assay {

// A gold label to change.
struct LabelCorrection {
  Place place;
  std::string id;
  std::string label;
  std::string was;  // The label that its author saw. Empty if the row does not say.
  std::string note;
};

// Rows of `id`, `label`, `was` and `note`, in any form that `read_records` takes.
std::vector<LabelCorrection> read_corrections(const Path& file, const Limits& limits,
                                              const Notify& notify);

}  // namespace assay
