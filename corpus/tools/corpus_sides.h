#pragma once

#include <cstdint>
#include <string>

#include "corpus/tools/corpus_rewrite.h"

namespace assay {

// Gives every case its split, warns where the result is not what was asked for, and returns the
// method in words. The texts are those that classifiers are shown.
std::string assign_sides(Corpus& corpus, const SplitOptions& options, std::uint64_t seed,
                         const Notify& notify);

}  // namespace assay
