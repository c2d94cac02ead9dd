#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "corpus/splits.h"

namespace assay {

// Whether the usual text has many lines. Numbers and random names in such texts are taken for
// what differs between two runs of one job.
bool look_like_logs(const Cases& cases);

// Equal for what counts as the same text: letter case, spacing, closing punctuation, terminal
// codes and the timestamps that open lines aside. Empty for a blank text.
std::string plain_form(std::string_view text);

// The text to take words from: case-folded, without terminal codes and opening timestamps, and in
// a log with numbers and random names masked.
std::string comparable_form(std::string_view text, bool is_log);

// Punctuation is no word. A symbol is one, and so is each character of a script without spaces.
void for_each_word(std::string_view text, const std::function<void(std::string_view)>& visit);

// Whether a word is one character of a script without spaces.
bool is_unspaced(std::string_view word);

}  // namespace assay
