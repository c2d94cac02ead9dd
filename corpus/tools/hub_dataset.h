#pragma once

#include <string>
#include <string_view>

#include "corpus/formats/read_corpus.h"

namespace assay {

constexpr std::string_view hub_dataset_prefix = "hf://datasets/";

// hf://datasets/OWNER/NAME[@REVISION][/FOLDER or /FILE], through a copy under `cache`.
Corpus read_hub_dataset(const std::string& address, const Path& cache, const ReadOptions& options);

}  // namespace assay
