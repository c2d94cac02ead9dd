#include "corpus/strata.h"

#include <algorithm>

#include "corpus/label_sets.h"
#include "support/text/name_table.h"

namespace assay {

Strata::Strata(std::span<const Case* const> cases) {
  NameTable numbers;
  for (const Case* item : cases) {
    std::vector<std::uint32_t>& strata = of_label_[item->label];
    if (strata.empty()) {
      for (const std::string& name :
           item->label == empty_set ? std::vector{item->label} : members_of(item->label)) {
        if (strata.emplace_back(numbers.add(name)) == names_.size()) names_.push_back(name);
      }
      sizes_.resize(names_.size());
    }
    for (const std::uint32_t stratum : strata) ++sizes_[stratum];
  }
  for (auto& entry : of_label_)
    std::ranges::stable_sort(entry.second, {},
                             [&](std::uint32_t stratum) { return sizes_[stratum]; });
}

}  // namespace assay
