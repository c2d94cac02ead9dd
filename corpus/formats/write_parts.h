#pragma once

#include <map>
#include <vector>

#include "corpus/formats/write_corpus.h"

namespace assay {

// Writes the plain files of one folder's corpus, in place of the `earlier` ones. Old training cases
// beside new test cases would leak, so none is replaced until all are written. If a kill comes
// while they change places, the folder is unfinished: it is not read, and may be written again.
void write_corpus_parts(const std::map<Path, Cases>& parts, const std::vector<Path>& earlier,
                        const WriteOptions& options);

}  // namespace assay
