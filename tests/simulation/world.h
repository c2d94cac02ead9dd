#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/import/loaded_run.h"
#include "support/random.h"

// Made-up cases, and classifiers whose true figures are known.
namespace assay::simulation {

struct Design {
  const char* name;
  std::uint32_t group_size = 1;
  std::uint32_t repeats = 1;
  bool is_uneven = false;  // Then groups have that size only on average.
};

struct Unit {
  LabelId gold = 0;
  double hardness = 0;  // The chance of a right answer is the label's recall to about this power.
  double luck = 0;
  double size = 1;  // Log-normal, with a mean of 1.
};

struct MadeUpModel {
  double error_scale = 1;
  bool overconfident = false;  // Else its confidences are the true chances.
};

class World {
 public:
  // Label k has a share in proportion to 1 / (k + 1)^tail, and recall falls from 90% to 60%.
  World(std::string name, std::size_t labels, double tail);

  const std::string& name() const { return name_; }
  std::size_t labels() const { return cumulative_.size(); }

  std::vector<Unit> draw_units(std::size_t count, Random& random) const;

  // Seven rows in ten share their unit's luck, within a run and between runs.
  LoadedRun run_on(const std::vector<Unit>& units, Design design, MadeUpModel model,
                   Random& random) const;

 private:
  std::string name_;
  std::vector<double> cumulative_;
};

}  // namespace assay::simulation
