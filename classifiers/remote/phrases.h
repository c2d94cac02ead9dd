#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "support/text/text.h"

namespace assay {

// Whether a server's words hold one of `phrases`, which are in lower case and split by "|".
inline bool mentions(std::string_view words, std::string_view phrases) {
  const std::string lower = ascii_lower(words);
  return std::ranges::any_of(split(phrases, '|'), [&](std::string_view phrase) {
    return lower.find(phrase) != lower.npos;
  });
}

}  // namespace assay
