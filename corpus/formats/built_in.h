#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/case.h"

namespace assay {

// The names of the corpora inside the program, sorted.
std::vector<std::string> built_in_corpora();

// With every text in `Case::text`. Nothing if there is no such corpus.
std::optional<Corpus> read_built_in_corpus(std::string_view name);

}  // namespace assay
