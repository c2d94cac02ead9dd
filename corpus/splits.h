#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "corpus/case.h"

namespace assay {

// Cases of a corpus that outlives the list.
using Cases = std::vector<const Case*>;

// The cases in a seeded order that does not depend on the order given.
Cases shuffled(Cases cases, std::uint64_t seed);

// `size` cases in the labels' proportions, with every label present if there is room.
Cases stratified_sample(const Cases& cases, std::size_t size, std::uint64_t seed);

// The same, but every case is as likely to be drawn, so a rare label may have none.
Cases proportional_sample(const Cases& cases, std::size_t size, std::uint64_t seed);

// The first `most` of each label in a seeded order, so that a smaller sample is part of a larger.
// Cases with several labels bring the commoner ones more often.
Cases few_of_each_label(const Cases& cases, std::size_t most, std::uint64_t seed);

// The case that stands for all copies of this one.
using OriginalOf = std::function<const Case*(const Case*)>;

// The sets of cases that must stay on one side of a split: those that share a group or an original.
std::vector<Cases> inseparable_sets(const Cases& cases, const OriginalOf& original_of);

// Up to `count` folds, none empty, that keep inseparable cases together and spread each label as
// evenly as that allows.
std::vector<Cases> stratified_folds(const Cases& cases, std::size_t count, std::uint64_t seed,
                                    const OriginalOf& original_of = std::identity());

// Part `index` of `count`, from 1.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

// By a hash of the id, so that a case keeps its shard when the corpus grows.
bool in_shard(const Case& item, Shard shard);

}  // namespace assay
