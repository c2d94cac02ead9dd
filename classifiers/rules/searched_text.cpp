#include "classifiers/rules/searched_text.h"

namespace assay {

SearchedText::SearchedText(std::string_view text, const PatternSet& patterns)
    : patterns_(patterns) {
  patterns_.sift(text, [&](std::string_view line, std::span<const int> candidates) {
    lines_.push_back(line);
    candidates_.insert(candidates_.end(), candidates.begin(), candidates.end());
    starts_.push_back(candidates_.size());
  });
  trials_.resize(candidates_.size());
}

bool SearchedText::matches(std::size_t number, std::size_t group) {
  for (std::size_t at = starts_[number]; at < starts_[number + 1]; ++at) {
    if (patterns_.group_of(candidates_[at]) != group) continue;
    if (trials_[at] == Trial::untried) {
      const bool matched = patterns_.matches(candidates_[at], lines_[number]);
      trials_[at] = matched ? Trial::matched : Trial::missed;
    }
    if (trials_[at] == Trial::matched) return true;
  }
  return false;
}

std::optional<std::string_view> SearchedText::last_line_matching(std::size_t group) {
  const auto [entry, is_new] = last_lines_.try_emplace(group);
  for (std::size_t number = lines_.size(); is_new && !entry->second && number-- > 0;) {
    if (matches(number, group)) entry->second = lines_[number];
  }
  return entry->second;
}

}  // namespace assay
