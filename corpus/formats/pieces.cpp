#include "corpus/formats/pieces.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "support/interrupt.h"
#include "support/parallel.h"

namespace assay {
namespace {

struct CutPiece {
  std::size_t number = 0;
  Place start;
  std::string lines;
  bool is_last = false;
  std::exception_ptr fault;  // Of getting the lines.
};

struct PieceResult {
  std::vector<std::string> notices;
  std::exception_ptr fault;
  bool has_rows = false;
  CutPiece rest;  // A row that goes on.
};

// Lets threads finish their pieces in the order of the file, up to the first fault.
class Turns {
 public:
  // False after a fault.
  bool take(std::size_t number, const std::function<void()>& finish) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return finished_ == number; });
    try {
      check_interrupt();
      if (!fault_) finish();
    } catch (...) {
      fault_ = std::current_exception();
    }
    ++finished_;
    changed_.notify_all();
    return !fault_;
  }

  void rethrow() const {
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t finished_ = 0;
  std::exception_ptr fault_;
};

// Each thread cuts a piece at a line's end, and reads it as if a row began there. If the piece
// before then turns out to end within a quoted cell, it reads it again from the start of that row.
class PiecePipeline {
 public:
  PiecePipeline(TextCursor& text, const ReadPiece& read, const RecordOptions& options)
      : text_(text), read_(read), options_(options) {}

  void work(PieceReader& reader, Turns& turns) {
    for (CutPiece piece; cut(piece);) {
      PieceResult result = attempt(piece, reader, piece.number == 0);
      if (!turns.take(piece.number, [&] { finish(piece, result, reader); })) return;
    }
  }

 private:
  bool cut(CutPiece& piece) {
    const std::scoped_lock lock(text_mutex_);
    if (all_cut_) return false;
    piece.number = cut_++;
    piece.start = text_.place();
    try {
      std::string_view ahead = text_.peek(options_.piece_bytes);
      std::size_t end = ahead.rfind('\n', options_.piece_bytes);
      while (end == ahead.npos && (end = ahead.find('\n')) == ahead.npos && !text_.ended())
        ahead = text_.peek_further(ahead);
      piece.lines = end == ahead.npos ? ahead : ahead.substr(0, end + 1);
      piece.is_last = text_.ended() && piece.lines.size() == ahead.size();
      text_.skip(piece.lines.size());
    } catch (...) {
      piece.fault = std::current_exception();
    }
    all_cut_ = piece.is_last || piece.fault;
    return true;
  }

  PieceResult attempt(const CutPiece& piece, PieceReader& reader, bool is_first) const {
    PieceResult result{.fault = piece.fault};
    reader.start(is_first);
    if (piece.fault) return result;
    try {
      TextCursor lines(memory_bytes(piece.lines), piece.start, options_.limits);
      const auto take = [&](const Record& record) {
        result.has_rows = true;
        reader.take(record);
      };
      read_({lines, take, [&](const std::string& notice) { result.notices.push_back(notice); },
             is_first, piece.is_last});
      result.rest = {.start = lines.place(), .lines = std::string(lines.peek())};
    } catch (...) {
      result.fault = std::current_exception();
    }
    return result;
  }

  void finish(const CutPiece& piece, PieceResult& result, PieceReader& reader) {
    if (!piece.fault && (!rest_.lines.empty() || (!has_rows_ && piece.number > 0))) {
      if (rest_.lines.empty()) rest_.start = piece.start;
      rest_.lines += piece.lines;
      rest_.is_last = piece.is_last;
      // Waiting until it has doubled keeps the attempts at a very long row linear.
      if (!piece.is_last && rest_.lines.size() < 2 * tried_bytes_) return;
      result = attempt(rest_, reader, !has_rows_);
    }
    for (const std::string& notice : result.notices) options_.notify(notice);
    reader.finish();
    if (result.fault) std::rethrow_exception(result.fault);
    has_rows_ = has_rows_ || result.has_rows;
    rest_ = std::move(result.rest);
    tried_bytes_ = rest_.lines.size();
  }

  TextCursor& text_;
  const ReadPiece& read_;
  const RecordOptions& options_;

  std::mutex text_mutex_;
  std::size_t cut_ = 0;
  bool all_cut_ = false;

  CutPiece rest_;
  std::size_t tried_bytes_ = 0;
  bool has_rows_ = false;
};

}  // namespace

void read_in_pieces(TextCursor& text, const ReadPiece& read, const RecordOptions& options,
                    const MakePieceReader& make_reader) {
  PiecePipeline pipeline(text, read, options);
  Turns turns;
  parallel_for(available_cores(), 0, [&](std::size_t) { pipeline.work(*make_reader(), turns); });
  turns.rethrow();
}

void read_in_batches(const NextRows& next, const MakePieceReader& make_reader) {
  std::mutex getting;
  std::size_t count = 0;
  bool ended = false;
  Turns turns;
  parallel_for(available_cores(), 0, [&](std::size_t) {
    const std::unique_ptr<PieceReader> reader = make_reader();
    for (bool goes_on = true; goes_on;) {
      std::unique_lock lock(getting);
      if (std::exchange(ended, true)) return;
      const std::size_t number = count++;
      std::exception_ptr fault;
      try {
        reader->start(number == 0);
        const SomeRows batch = next();
        ended = !batch;
        lock.unlock();
        if (batch) batch([&](const Record& record) { reader->take(record); });
      } catch (...) {
        fault = std::current_exception();
      }
      if (lock) lock.unlock();
      goes_on = turns.take(number, [&] {
        reader->finish();
        if (fault) std::rethrow_exception(fault);
      });
    }
  });
  turns.rethrow();
}

}  // namespace assay
