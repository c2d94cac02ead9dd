#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

#include "corpus/splits.h"

namespace assay {

// The audit's sets of duplicates, as a run uses them.
class Copies {
 public:
  // Knows of none.
  Copies() = default;
  explicit Copies(Cases cases);

  // The first of the case's set, or the case itself: an `OriginalOf`.
  const Case* operator()(const Case* item) const;

  // Removes the cases that share a set or a group with a held-out one, and returns them.
  Cases remove_leaks(Cases& training, const Cases& held_out) const;

  // A common group for the cases that copies join, by case, where it is not their own.
  using Groups = std::unordered_map<const Case*, std::string>;
  Groups groups_within(const Cases& cases) const;

 private:
  std::unordered_map<const Case*, const Case*> originals_;
};

void regroup(Corpus& corpus, const Copies::Groups& groups);

}  // namespace assay
