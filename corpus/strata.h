#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "corpus/case.h"

namespace assay {

// What samples and folds keep in proportion: a case's label, or each member of its set. Having no
// label is a stratum too.
class Strata {
 public:
  explicit Strata(std::span<const Case* const> cases);

  // By their numbers, the rarest first.
  const std::vector<std::uint32_t>& all_of(const Case* item) const {
    return of_label_.at(item->label);
  }
  std::string_view rarest_of(const Case* item) const { return names_[all_of(item).front()]; }
  const std::vector<std::size_t>& sizes() const { return sizes_; }

 private:
  std::vector<std::string> names_;
  std::vector<std::size_t> sizes_;
  std::unordered_map<std::string_view, std::vector<std::uint32_t>> of_label_;
};

}  // namespace assay
