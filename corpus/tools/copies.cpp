#include "corpus/tools/copies.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "corpus/tools/likeness.h"

namespace assay {

Copies::Copies(Cases cases) {
  std::ranges::stable_sort(cases, {}, &Case::id);
  const std::vector<std::size_t> clusters = Likeness(cases, default_similarity).clusters();
  std::vector<bool> has_two_labels(cases.size());
  for (std::size_t at = 0; at < cases.size(); ++at) {
    if (cases[at]->label != cases[clusters[at]]->label) has_two_labels[clusters[at]] = true;
  }
  // Where one text has two labels, features may rightly decide, and tell its cases apart.
  std::map<std::pair<std::size_t, Features>, const Case*> by_features;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const Case* original = cases[clusters[at]];
    if (has_two_labels[clusters[at]]) {
      original =
          by_features.try_emplace({clusters[at], cases[at]->features}, cases[at]).first->second;
    }
    if (original != cases[at]) originals_.emplace(cases[at], original);
  }
}

const Case* Copies::operator()(const Case* item) const {
  const auto found = originals_.find(item);
  return found == originals_.end() ? item : found->second;
}

Cases Copies::remove_leaks(Cases& training, const Cases& held_out) const {
  std::unordered_set<const Case*> originals;
  std::unordered_set<std::string_view> groups;
  for (const Case* item : held_out) {
    originals.insert((*this)(item));
    if (!item->group.empty()) groups.insert(item->group);
  }
  const auto leaks = std::ranges::stable_partition(training, [&](const Case* item) {
    return !originals.contains((*this)(item)) && !groups.contains(item->group);
  });
  Cases removed(leaks.begin(), leaks.end());
  training.erase(leaks.begin(), leaks.end());
  return removed;
}

Copies::Groups Copies::groups_within(const Cases& cases) const {
  Groups groups;
  if (originals_.empty()) return groups;
  for (const Cases& set : inseparable_sets(cases, std::cref(*this))) {
    if (set.size() == 1) continue;
    const Case* first = std::ranges::min(set, {}, [](const Case* item) {
      return std::tuple(item->group.empty(), std::string_view(item->group),
                        std::string_view(item->id));
    });
    const std::string name = first->group.empty() ? "copies of " + first->id : first->group;
    for (const Case* item : set) {
      if (item->group != name) groups.emplace(item, name);
    }
  }
  return groups;
}

void regroup(Corpus& corpus, const Copies::Groups& groups) {
  for (Case& item : corpus.cases) {
    if (const auto found = groups.find(&item); found != groups.end()) item.group = found->second;
  }
}

}  // namespace assay
