#pragma once

#include <span>
#include <vector>

namespace assay {

// Of `all` things, `marked` are marked and `hits` are hits. The log of the chance that `both` or
// more are both, if marks have nothing to do with hits: Fisher's exact test, one-sided.
double log_fisher_p(std::size_t both, std::size_t marked, std::size_t hits, std::size_t all);

// How far two samples are apart, as a share of either, and the chance of as much if they have one
// source.
struct Shift {
  double size = 0;
  double p = 1;
};

// How often each category occurs among `total` things.
struct CategoryCounts {
  std::vector<std::size_t> counts;
  std::size_t total = 0;
};

// The size is the total variation without its noise, or where a thing has several categories the
// largest change of one. Both have the same categories.
Shift shift_of_categories(const CategoryCounts& a, const CategoryCounts& b, bool are_exclusive);

// Kolmogorov and Smirnov's.
Shift shift_of_values(std::vector<float> a, std::vector<float> b);

// Whether `b` has more of the highest values than `a`.
Shift excess_of_high_values(std::span<const double> a, std::span<const double> b);

}  // namespace assay
