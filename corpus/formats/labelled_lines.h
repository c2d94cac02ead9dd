#pragma once

#include "corpus/formats/pieces.h"

namespace assay {

// For fastText's lines, and for lines that are a label, a space and a text. Null for any other
// text.
ReadPiece labelled_lines_reader(TextCursor& text, const RecordOptions& options);

// A file of texts and a file of their labels, a line each.
void read_parallel_files(const Path& texts, const Path& labels, const Limits& limits,
                         const TakeRecord& take);

}  // namespace assay
