#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/score/summary.h"

namespace assay {

// The cases of several runs, joined by id, and each run's rows in the order of those cases.
class CaseTable {
 public:
  explicit CaseTable(std::span<const LoadedRun* const> runs);

  std::size_t size() const { return ids_.size(); }
  std::span<const LoadedRun* const> runs() const { return runs_; }
  std::uint32_t case_of(std::size_t run, const Outcome& row) const { return cases_[run][row.item]; }

  // Where the page has the row that is `at` in the run's outcomes.
  std::uint32_t place_of(std::size_t run, std::size_t at) const { return places_[run][at]; }

  // By case: whether any run got it wrong.
  std::vector<bool> mistaken() const;

  // Every row, as columns of numbers. `invented` lists, by run, the places with a dropped quote.
  std::string json(const std::vector<std::vector<std::uint32_t>>& invented) const;

 private:
  std::span<const LoadedRun* const> runs_;
  NameTable ids_;
  std::vector<std::vector<std::uint32_t>> cases_;   // By run and Outcome::item.
  std::vector<std::vector<std::uint32_t>> places_;  // By run and row.
};

}  // namespace assay
