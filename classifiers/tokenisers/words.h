#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace assay {

struct WordRules {
  bool drop_controls = true;
  bool split_ideographs = true;
  bool strip_accents = true;
  bool lower_case = true;
};

// As BERT does it. Bytes that are not UTF-8 count as U+FFFD.
std::string normalised_for_words(std::string_view text, const WordRules& rules);

// Splits at white space and around each punctuation mark.
void split_as_bert(std::string_view text, const std::function<void(std::string_view word)>& take);

}  // namespace assay
