#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace assay {

// `text` on one line and safe for a terminal: line breaks and tabs become spaces, and control
// characters, direction overrides and stray bytes become visible escapes. Keys are masked.
std::string printable(std::string_view text);

// As a shell must be given it.
std::string shell_word(std::string_view word);

// With a backslash in each `::` that opens a line and each `##[`, which CI systems take for
// commands. They look for the second within lines too.
std::string without_ci_commands(std::string text, bool within_lines);

// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

// Printable text cut to at most `columns`, with "…" in place of its end.
std::string fit(std::string_view text, std::size_t columns);

// The same with "…" in the middle, for names that differ at their ends.
std::string fit_middle(std::string_view text, std::size_t columns);

// The bytes of the longest start of printable text that fits in `columns`.
std::size_t bytes_within(std::string_view text, std::size_t columns);

}  // namespace assay
