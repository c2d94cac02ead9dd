#pragma once

#include "corpus/formats/read_corpus.h"

namespace assay {

// Cases to classify, in any form of a corpus. They need no labels, and any that they have are
// left aside.
Corpus read_new_cases(const Path& path, const ReadOptions& options);

}  // namespace assay
