#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "corpus/case.h"

namespace assay {

// What several annotators' labels come to: the commonest, the median of ordered ones, or for sets
// each label that most of them give.
class Vote {
 public:
  Vote(std::span<const std::string> labels, const LabelScheme& scheme);

  bool is_tied() const { return tied_.size() > (is_of_sets_ ? 0 : 1); }

  // A tie goes to the label that is commoner by `uses`, to the lower of two medians, and against a
  // member of a set.
  std::string winner(const std::map<std::string, std::size_t>& uses) const;

  // The chance that `answer` is the winner, if ties were settled by lot.
  double credit(const std::string& answer) const;

 private:
  bool is_of_sets_;
  bool is_ordered_;
  std::vector<std::string> sure_;  // Members that over half give.
  std::vector<std::string> tied_;  // Members that half give, or else the labels that lead.
};

// Gives the cases that have no label of their own that of their annotators. Returns the ties.
std::size_t vote_on_labels(std::span<Case> cases, const LabelScheme& scheme);

std::vector<std::string> labels_given(const Annotations& annotations);

// The slice that tells "agreed" cases from "disputed" ones. It is empty with under two annotators.
constexpr const char* agreement_slice = "agreement";
std::string agreement_on(const Case& item);

}  // namespace assay
