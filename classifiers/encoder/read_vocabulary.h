#pragma once

#include "classifiers/encoder/model_files.h"
#include "classifiers/encoder/tokeniser.h"

namespace assay {

// From tokenizer.json, else vocab.txt. What tokenizer_config.json states wins over either. Any
// tokeniser but BERT's WordPiece is refused.
Vocabulary read_vocabulary(const ModelFiles& files);

}  // namespace assay
