#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/logs/lazy_signal.h"

namespace assay {

struct NumberedLine {
  std::size_t number = 0;  // From 0.
  std::string_view text;
  LazySignal signal;

  bool is(Signal wanted) const { return signal.is(wanted, text); }
  bool is_specific() const { return signal.is_specific(text); }
};

// The lines that best tell why the job failed, in order. `render_lines` puts them within `budget`.
std::vector<NumberedLine> choose_lines(std::span<const NumberedLine> lines, std::size_t budget);

// The lines, each within `line_bytes`, with a mark for each run of the log's `total` left out.
std::string render_lines(std::span<const NumberedLine> lines, std::size_t total,
                         std::size_t line_bytes);

// How much of one line `choose_lines` counts on being shown.
std::size_t line_allowance(std::size_t budget);

// Whether `render_lines` wrote this line, or it is in the same manner.
bool is_cut_mark(std::string_view line);

}  // namespace assay
