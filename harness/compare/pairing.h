#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/metrics/figure_table.h"
#include "harness/metrics/paired_difference.h"
#include "harness/score/summary.h"

namespace assay {

// Two runs' answers to one case.
struct PairedRow {
  LabelId gold = 0;
  LabelId a = 0;
  LabelId b = 0;
  std::uint32_t unit = 0;
  std::uint32_t row_a = 0;  // In each run's own outcomes.
  std::uint32_t row_b = 0;
  std::array<float, 2> brier{};  // a's squared error of confidence and b's, where both state one.

  double weight = 1;

  int gain() const { return (b == gold ? 1 : 0) - (a == gold ? 1 : 0); }
};

struct GoldChange {
  std::string id;
  std::string before;
  std::string after;
};

// The cases that two runs share. Where a gold label was corrected, both are judged by b's.
struct Pairing {
  std::vector<std::string> labels;  // As in Outcomes, with `(abstain)` and `(error)` always there.
  std::size_t class_count = 0;
  std::shared_ptr<const LabelSpace> space;
  // Sorted by unit, with a case's rows together. Where the runs repeat a case different numbers of
  // times, each side's repeats are cycled until they come out even.
  std::vector<PairedRow> rows;
  std::size_t cases = 0;
  std::size_t cases_only_in_a = 0;
  std::size_t cases_only_in_b = 0;
  std::vector<GoldChange> gold_changes;
  bool gold_changes_left_out = false;  // They are too many to be corrections.
  PairedDifference overall;            // In accuracy.
  std::optional<PairedDifference>
      of_leader;               // In the merit of the figure that leads, if it is another.
  bool knows_mistakes = true;  // Else one run is known only to be right or wrong.

  Classes classes() const { return {labels, class_count, space.get()}; }
  const Figure& leader() const { return leading_figure(traits_of(space.get())); }
  const PairedDifference& leading() const { return of_leader ? *of_leader : overall; }
};

// A likely reason why few cases pair up.
std::string why_unpaired(const Pairing& pairing);

// By id. Runs without ids are paired by position, and refused unless their gold labels agree.
Pairing pair_runs(const LoadedRun& a, const LoadedRun& b);

// Nothing where they cannot be paired, or share no case.
std::optional<Pairing> pairing_if_related(const LoadedRun& a, const LoadedRun& b);

// A case's id, or its row's number in a run without ids.
std::string case_id(const LoadedRun& run, std::uint32_t item);

// `count` differences, such as one a label. A row counts in the one that `part_of` names, if any.
std::vector<PairedDifference> differences(
    const Pairing& pairing, std::size_t count,
    const std::function<std::optional<std::size_t>(const PairedRow&)>& part_of);

// For each class, in the rows that have it as gold.
std::vector<PairedDifference> recall_differences(const Pairing& pairing);

// For each class, the wrong answers that name it: b gains where it has fewer.
std::vector<PairedDifference> false_positives(const Pairing& pairing);

// a's and b's.
std::array<Margins, 2> margins_of(const Pairing& pairing);

}  // namespace assay
