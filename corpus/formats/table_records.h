#pragma once

#include "corpus/formats/records.h"
#include "corpus/formats/text_cursor.h"

namespace assay {

// Streams the rows below the header of a CSV or TSV table. Every row has the same fields in the
// same order; an index column is not among them.
void read_table_records(TextCursor& text, const RecordOptions& options, const TakeRecord& take);

}  // namespace assay
