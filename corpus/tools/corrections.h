#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "corpus/case.h"
#include "corpus/formats/read_corrections.h"

namespace assay {

struct AppliedCorrections {
  std::vector<std::string> changed;  // Ids, in the corpus's order.
  std::size_t changed_in_test = 0;
  std::size_t already_right = 0;
  std::map<std::pair<std::string, std::string>, std::size_t> moves;  // By old and new label.
};

// Gives each case its new label, and adds the correction's note to its own. Refuses an unknown id,
// a stale `was` and two labels for one case, and then leaves the corpus as it was.
AppliedCorrections apply_corrections(Corpus& corpus, std::span<const LabelCorrection> corrections,
                                     const Notify& notify);

}  // namespace assay
