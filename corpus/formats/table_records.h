#pragma once

#include "corpus/formats/pieces.h"

namespace assay {

// Reads the header of a CSV or TSV table, and gives the reader of the rows below it. Every row has
// the same fields in the same order; an index column is not among them.
ReadPiece table_reader(TextCursor& text, const RecordOptions& options);

}  // namespace assay
