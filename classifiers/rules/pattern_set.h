#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "classifiers/rules/rule_file.h"

namespace assay {

// Many groups of patterns, which match within a line in any letter case. It tells which few of them
// are worth running on a line, at a cost that hardly grows with their number. Patterns are numbered
// in the order of their groups. Safe to use from many threads.
class PatternSet {
 public:
  // A pattern that RE2 refuses is an Error that names its place.
  explicit PatternSet(const std::vector<Patterns>& groups);
  ~PatternSet();

  // Calls `take` for each line of `text` in turn, with the patterns that may match it, ascending.
  // The line comes without its LF or CRLF, and an empty one has no candidates.
  using TakeLine = std::function<void(std::string_view line, std::span<const int> candidates)>;
  void sift(std::string_view text, const TakeLine& take) const;

  bool matches(int pattern, std::string_view line) const;
  std::size_t group_of(int pattern) const { return groups_[pattern]; }

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
  std::vector<std::size_t> groups_;  // By pattern.
};

}  // namespace assay
