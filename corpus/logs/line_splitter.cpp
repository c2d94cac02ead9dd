#include "corpus/logs/line_splitter.h"

#include <algorithm>
#include <utility>

#include "corpus/logs/clean_line.h"
#include "corpus/logs/control_characters.h"
#include "corpus/logs/signal.h"
#include "corpus/logs/steps.h"

namespace assay {
namespace {

// Anything else before a carriage return is a line: some tools end their lines that way.
bool is_progress(std::string_view drawn, std::string_view next) {
  constexpr std::size_t stem = 8;
  const bool redrawn = drawn.size() <= 4 || drawn.find('%') != std::string_view::npos ||
                       drawn.find("=>") != std::string_view::npos ||
                       drawn.substr(0, stem) == next.substr(0, stem);
  return redrawn && !is_section_marker(drawn) && signal_of(drawn) == Signal::none;
}

}  // namespace

LineSplitter::LineSplitter(std::size_t longest, TakeLine take)
    : longest_(std::max<std::size_t>(longest, 1 << 16)), take_(std::move(take)) {}

void LineSplitter::feed(std::string_view bytes) {
  std::size_t start = 0;
  bool plain = true;  // Most lines have no control character but their end.
  for (std::size_t from = 0, end = 0; (end = find_control(bytes, from)) < bytes.size();) {
    from = end + 1;
    if (bytes[end] != '\n' && bytes[end] != '\r') {
      plain = false;
      continue;
    }
    std::string_view part = bytes.substr(start, end - start);
    if (!unfinished_.empty() || part.size() > longest_) {
      hold(part);
      part = unfinished_;
      plain = false;
    }
    if (bytes[end] == '\r' && bytes.substr(from).starts_with('\n')) ++from;
    end_part(plain ? clean_plain_line(part) : clean_line(part, scratch_), bytes[from - 1] == '\n');
    unfinished_.clear();
    start = from;
    plain = true;
  }
  hold(bytes.substr(start));
}

void LineSplitter::finish() {
  end_part(clean_line(unfinished_, scratch_), false);
  if (!drawn_.empty()) take_(drawn_);
}

void LineSplitter::hold(std::string_view part) {
  while (unfinished_.size() + part.size() > longest_) {
    const std::size_t room = longest_ - unfinished_.size();
    unfinished_.append(part.substr(0, room));
    part.remove_prefix(room);
    unfinished_ = shorten_line(unfinished_, longest_ / 16);
  }
  unfinished_.append(part);
}

void LineSplitter::end_part(std::string_view text, bool ends_line) {
  if (!drawn_.empty() && (text.empty() ? ends_line : !is_progress(drawn_, text))) {
    take_(drawn_);
    line_taken_ = true;
  }
  if (ends_line) {
    if (!text.empty() || !line_taken_) take_(text);
    drawn_.clear();
    line_taken_ = false;
  } else if (!text.empty()) {
    drawn_ = text;
  }
}

}  // namespace assay
