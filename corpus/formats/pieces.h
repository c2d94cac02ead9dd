#pragma once

#include <functional>

#include "corpus/formats/records.h"
#include "corpus/formats/text_cursor.h"

namespace assay {

// Some whole lines of a file, from the start of a row on.
struct Piece {
  TextCursor& text;
  TakeRecord take;
  Notify notify;
  bool is_first = true;
  bool is_last = true;  // If not, a row that may go on in the next piece is left unread.
};

// Safe to call from several threads.
using ReadPiece = std::function<void(const Piece&)>;

void read_in_pieces(TextCursor& text, const ReadPiece& read, const RecordOptions& options,
                    const MakePieceReader& make_reader);

using SomeRows = std::function<void(const TakeRecord&)>;

// Gives a file's batches in turn, none of them empty, and then a null one.
using NextRows = std::function<SomeRows()>;

void read_in_batches(const NextRows& next, const MakePieceReader& make_reader);

}  // namespace assay
