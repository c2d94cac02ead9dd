#pragma once

#include "corpus/formats/records.h"
#include "corpus/formats/text_cursor.h"

namespace assay {

// Streams objects that stand one a line, one after another, in a list, or in a list under a key
// such as "cases".
void read_json_records(TextCursor& text, const RecordOptions& options, const TakeRecord& take);

}  // namespace assay
