#pragma once

#include <functional>
#include <string_view>

namespace assay {

struct WordRules {
  bool drop_controls = true;
  bool split_ideographs = true;
  bool strip_accents = true;
  bool lower_case = true;
};

// Normalises text as BERT does, and splits it at white space and around each punctuation mark.
// Bytes that are not UTF-8 count as U+FFFD.
void for_each_word(std::string_view text, const WordRules& rules,
                   const std::function<void(std::string_view word)>& take);

}  // namespace assay
