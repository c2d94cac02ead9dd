#include "classifiers/llm/vote.h"

#include <algorithm>
#include <map>

#include "corpus/label_sets.h"

namespace assay {

Verdict vote(const std::vector<Verdict>& samples) {
  std::map<std::string, double> votes;
  double cast = 0;
  for (const Verdict& sample : samples) {
    // A sample that never arrived is no dissent: the case is asked again when the run is resumed.
    if (sample.error && sample.error->kind == transport_failure) return sample;
    if (!sample.label) continue;
    ++votes[*sample.label];
    ++cast;
  }
  Verdict winner = *std::ranges::max_element(
      samples, {}, [&](const Verdict& sample) { return sample.label ? votes[*sample.label] : 0; });
  if (!winner.label) return winner;
  winner.confidence = votes[*winner.label] / static_cast<double>(samples.size());
  winner.probabilities.clear();
  std::map<std::string, double> shares;
  for (const auto& [label, count] : votes) {
    for (const std::string& member : members_of(label)) shares[member] += count;
  }
  std::vector<std::string> majority;
  for (const auto& [label, count] : shares) {
    winner.probabilities.emplace_back(label, count / cast);
    if (2 * count > cast) majority.push_back(label);
  }
  if (!is_label_set(*winner.label)) return winner;
  winner.label = label_set(std::move(majority));
  winner.confidence = votes[*winner.label] / static_cast<double>(samples.size());
  return winner;
}

}  // namespace assay
