#include "corpus/tools/leaks.h"

#include <string_view>
#include <unordered_map>

namespace assay {

std::vector<Leak> find_leaks(const Likeness& likeness, std::span<const std::uint8_t> sides) {
  const Cases& cases = likeness.cases();
  std::unordered_map<std::string_view, std::size_t> lowest_in_group;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    if (cases[at]->group.empty()) continue;
    std::size_t& lowest = lowest_in_group.try_emplace(cases[at]->group, at).first->second;
    if (sides[at] < sides[lowest]) lowest = at;
  }
  const std::vector<std::optional<std::size_t>> twins = likeness.twins_across(sides);
  std::vector<Leak> leaks;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const std::optional<std::size_t> twin = twins[at];
    const std::size_t mate = cases[at]->group.empty() ? at : lowest_in_group.at(cases[at]->group);
    if (twin && likeness.same_text(*twin) == likeness.same_text(at)) {
      leaks.push_back({at, *twin, Leak::By::same_text});
    } else if (sides[mate] < sides[at]) {
      leaks.push_back({at, mate, Leak::By::group});
    } else if (twin) {
      leaks.push_back({at, *twin, Leak::By::near_text});
    }
  }
  return leaks;
}

}  // namespace assay
