#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/compare/changed_cases.h"
#include "harness/compare/pairing.h"
#include "harness/compare/regression.h"
#include "harness/store/changes.h"

namespace assay {

constexpr double usual_alpha = 0.05;

// The difference within one gold label or one value of a slice.
struct PartDifference {
  std::string slice;  // Empty for a label.
  std::string value;
  std::size_t rows = 0;
  Estimate accuracy;  // For a label, that is its recall.
  double p_value = 1;
  double p_holm = 1;  // Across the labels, or across the slices.
  std::optional<Estimate> f1;
};

// Every difference is b's figure minus a's.
struct Comparison {
  enum class Verdict { better, worse, no_evidence, not_judged };

  std::string a;
  std::string b;
  std::size_t rows = 0;
  std::size_t cases = 0;
  std::size_t units = 0;
  std::size_t only_a = 0;  // Rows that are right in that run alone.
  std::size_t only_b = 0;
  double accuracy_a = 0;
  double accuracy_b = 0;
  double leading_a = 0;  // Of the figure that the test and the verdict are about.
  double leading_b = 0;
  // For the most accurate of three runs or more: its accuracy to expect on new cases.
  std::optional<double> expected_a;
  std::optional<double> expected_b;
  Estimate accuracy;
  FigureValues figures;  // Of every figure, accuracy too.
  double p_value = 1;
  double p_holm = 1;
  Verdict verdict = Verdict::no_evidence;
  std::optional<double> detectable;
  std::optional<std::size_t> cases_needed;  // To find the difference seen, 80% of the time.
  std::vector<PartDifference> classes;
  std::vector<PartDifference> slices;
  std::vector<RegressionTest> damage;  // The gate's other tests that b fails.
  FixedAndBroken changed;
  std::vector<Change> changes;
  std::size_t cases_only_in_a = 0;
  std::size_t cases_only_in_b = 0;
  std::vector<GoldChange> gold_changes;
  bool gold_changes_left_out = false;
  std::string headline;  // What the reader must know first, such as why it is not judged.
};

struct CompareOptions {
  double alpha = usual_alpha;
  std::uint64_t seed = 0;
};

// In words, if under half of the cases pair up that should: the larger run's, or a declared part's.
std::optional<std::string> few_pair_up(const Pairing& pairing, const LoadedRun& a,
                                       const LoadedRun& b);

// b's minus a's, of a figure of counts.
Estimate paired_figure(const Pairing& pairing, const Figure& figure);

// One pair, judged alone. The pairing has at least one case.
Comparison compare(const Pairing& pairing, const LoadedRun& a, const LoadedRun& b,
                   const CompareOptions& options);

// Every pair, in the order 1-2, 1-3, 2-3, with Holm's correction across them.
std::vector<Comparison> compare_all(std::span<const LoadedRun> runs, const CompareOptions& options);

// The same, but passing over the pairs that share no case.
std::vector<Comparison> compare_related(std::span<const LoadedRun* const> runs,
                                        const CompareOptions& options);

// Sets `tied_with_best` on each run that shares cases with the best one, and that one's
// `expected_accuracy`.
void mark_ties(std::span<RunSummary> runs);

}  // namespace assay
