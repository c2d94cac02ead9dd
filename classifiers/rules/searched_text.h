#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "classifiers/rules/pattern_set.h"

namespace assay {

// Tells which groups of patterns match which lines of one text. A pattern is run on a line only
// when that is asked, and only once. Lines are numbered from 0; an empty one matches nothing.
class SearchedText {
 public:
  // Both must outlive it.
  SearchedText(std::string_view text, const PatternSet& patterns);

  std::size_t line_count() const { return lines_.size(); }
  std::string_view line(std::size_t number) const { return lines_[number]; }

  // The patterns that may match the line, ascending.
  std::span<const int> candidates(std::size_t number) const {
    return {candidates_.data() + starts_[number], candidates_.data() + starts_[number + 1]};
  }

  bool matches(std::size_t number, std::size_t group);
  std::optional<std::string_view> last_line_matching(std::size_t group);

 private:
  enum class Trial : std::uint8_t { untried, matched, missed };

  const PatternSet& patterns_;
  std::vector<std::string_view> lines_;
  std::vector<std::size_t> starts_{0};  // By line, in `candidates_`.
  std::vector<int> candidates_;
  std::vector<Trial> trials_;  // One for each candidate.
  std::map<std::size_t, std::optional<std::string_view>> last_lines_;
};

}  // namespace assay
