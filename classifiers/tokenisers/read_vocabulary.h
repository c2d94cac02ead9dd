#pragma once

#include "classifiers/encoder/model_files.h"
#include "classifiers/tokenisers/vocabulary.h"

namespace assay {

// Any tokeniser but those of the BERT family is refused. `lower_case` is what a sentence model may
// ask for, whatever its tokeniser does.
Vocabulary read_vocabulary(const ModelFiles& files, bool lower_case = false);

}  // namespace assay
