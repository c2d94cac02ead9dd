#pragma once

#include <cstdint>
#include <memory>

#include "classifiers/tokenisers/tokeniser_files.h"
#include "classifiers/tokenisers/vocabulary.h"

namespace assay {

// Each gives the ids that Hugging Face's tokenizers do, and refuses a step that it does not know.

std::unique_ptr<Subwords> word_piece(const TokeniserFiles& read, const Pieces& pieces,
                                     std::int32_t unknown, bool lower_case);

std::unique_ptr<Subwords> byte_pairs(const TokeniserFiles& read, const Pieces& pieces);

std::unique_ptr<Subwords> unigram(const TokeniserFiles& read, const Pieces& pieces);

}  // namespace assay
