#include "corpus/votes.h"

#include <algorithm>
#include <cmath>

#include "corpus/label_sets.h"
#include "corpus/ordinal.h"

namespace assay {

Vote::Vote(std::span<const std::string> labels, const LabelScheme& scheme)
    : is_of_sets_(scheme.kind == TaskKind::multi), is_ordered_(scheme.kind == TaskKind::ordinal) {
  std::map<std::string, std::size_t> counts;
  for (const std::string& label : labels) {
    for (const std::string& member : members_of(label)) ++counts[member];
  }
  if (is_ordered_) {
    std::vector<std::string> distinct;
    for (const auto& entry : counts) distinct.push_back(entry.first);
    std::map<double, std::string> by_position;
    for (std::size_t at = 0; const double position : label_positions(distinct, scheme.order))
      by_position[position] = distinct[at++];
    for (std::size_t below = 0; const auto& [position, label] : by_position) {
      if (2 * below <= labels.size() && 2 * (below + counts[label]) >= labels.size())
        tied_.push_back(label);
      below += counts[label];
    }
    return;
  }
  std::size_t most = 0;
  for (const auto& entry : counts) most = std::max(most, entry.second);
  for (const auto& [label, count] : counts) {
    if (is_of_sets_ && 2 * count > labels.size()) sure_.push_back(label);
    if (is_of_sets_ ? 2 * count == labels.size() : count == most) tied_.push_back(label);
  }
}

std::string Vote::winner(const std::map<std::string, std::size_t>& uses) const {
  if (is_of_sets_) return label_set(sure_);
  if (is_ordered_) return tied_.front();
  return *std::ranges::max_element(tied_, {},
                                   [&](const std::string& label) { return uses.at(label); });
}

double Vote::credit(const std::string& answer) const {
  if (!is_of_sets_)
    return static_cast<double>(std::ranges::count(tied_, answer)) /
           static_cast<double>(tied_.size());
  std::vector<std::string> members = members_of(answer);
  std::erase_if(members, [&](const std::string& member) {
    return std::ranges::binary_search(tied_, member);
  });
  return members == sure_ ? std::pow(0.5, tied_.size()) : 0;
}

std::size_t vote_on_labels(std::span<Case> cases, const LabelScheme& scheme) {
  std::map<std::string, std::size_t> uses;
  for (const Case& item : cases) {
    for (const auto& annotation : item.annotations) ++uses[annotation.second];
  }
  std::size_t ties = 0;
  for (Case& item : cases) {
    if (!item.label_is_voted || item.annotations.empty()) continue;
    const Vote vote(labels_given(item.annotations), scheme);
    item.label = vote.winner(uses);
    if (vote.is_tied()) ++ties;
  }
  return ties;
}

std::vector<std::string> labels_given(const Annotations& annotations) {
  std::vector<std::string> labels;
  labels.reserve(annotations.size());
  for (const auto& annotation : annotations) labels.push_back(annotation.second);
  return labels;
}

std::string agreement_on(const Case& item) {
  const Annotations& given = item.annotations;
  if (given.size() < 2) return "";
  const bool all_agree = std::ranges::count(given, given.front().second,
                                            &Annotations::value_type::second) == std::ssize(given);
  return all_agree ? "agreed" : "disputed";
}

}  // namespace assay
