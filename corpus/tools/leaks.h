#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "corpus/tools/likeness.h"

namespace assay {

// A held-out case that is not new to a classifier, and a case that gives it away.
struct Leak {
  enum class By { same_text, near_text, group };

  std::size_t held_out = 0;
  std::size_t source = 0;
  By by = By::same_text;
};

// One for each case that has its text, nearly its text, or its group on a lower side.
std::vector<Leak> find_leaks(const Likeness& likeness, std::span<const std::uint8_t> sides);

}  // namespace assay
