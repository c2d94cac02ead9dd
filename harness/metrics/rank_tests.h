#pragma once

#include <optional>
#include <span>
#include <vector>

namespace assay {

// From 1 for the least. Equal values share the mean of their ranks.
std::vector<double> ranks_of(std::span<const double> values);

// Wilcoxon's two-sided test, as `scipy.stats.wilcoxon` makes it: zeros are dropped, and it is exact
// for up to 50 differences, or 13 if some are zero or of one size.
double signed_rank_p(std::span<const double> differences);

// Friedman's test that no classifier ranks higher than another. A row is a corpus. Nothing with
// under three classifiers or two corpora, or if all are tied.
std::optional<double> friedman_p(const std::vector<std::vector<double>>& rows);

// The fewest corpora on which one of so many signed-rank tests can be significant after Holm's
// correction.
std::size_t corpora_for_signed_ranks(std::size_t tests, double alpha);

}  // namespace assay
