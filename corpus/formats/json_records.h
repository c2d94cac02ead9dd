#pragma once

#include "corpus/formats/pieces.h"

namespace assay {

// For a text of one object a line. Empty for any other.
ReadPiece json_lines_reader(TextCursor& text, const Limits& limits);

// Streams objects that stand one after another, in a list, or in a list under a key such as
// "cases".
void read_json_document(TextCursor& text, const Limits& limits, const TakeRecord& take);

}  // namespace assay
