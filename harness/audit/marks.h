#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "support/text/name_table.h"

namespace assay {

// A case with what marks it, such as its words, and whether it is of the kind that is sought.
struct MarkedCase {
  std::vector<std::uint32_t> marks;  // Sorted.
  bool is_hit = false;

  bool has(std::uint32_t mark) const { return std::ranges::binary_search(marks, mark); }
};

// The distinct words of a text, in lower case and without numbers. With `pairs`, also each two
// that stand together.
std::vector<std::uint32_t> word_marks(std::string_view text, bool pairs, NameTable& names);

struct MarkExcess {
  std::uint32_t mark = 0;
  std::size_t cases = 0;
  std::size_t hits = 0;
  double log_p = 0;
};

// Each mark that `fewest` cases have, the one that most surely goes with hits first.
std::vector<MarkExcess> marks_of_hits(std::span<const MarkedCase> cases, std::size_t fewest);

}  // namespace assay
