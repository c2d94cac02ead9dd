#pragma once

#include <map>
#include <mutex>
#include <string>

#include "harness/metrics/estimate.h"

namespace assay::simulation {

// The mean of each named amount, over trials that run side by side.
class Tally {
 public:
  void add(const std::string& name, double amount) {
    const std::scoped_lock lock(mutex_);
    sums_[name].first += amount;
    ++sums_[name].second;
  }

  void count(const std::string& name, bool happened) { add(name, happened ? 1 : 0); }

  void cover(const std::string& name, const Estimate& estimate, double truth) {
    count(name, estimate.low <= truth && truth <= estimate.high);
  }

  std::map<std::string, double> percentages() const {
    std::map<std::string, double> means;
    for (const auto& [name, sum] : sums_) means[name] = 100 * sum.first / sum.second;
    return means;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::pair<double, double>> sums_;
};

// Each prints a table of the docs, and says whether its promises are kept. A short run is held to
// them only as far as `luck`, in points, allows.
bool simulate_intervals(std::size_t trials, double luck);
bool simulate_kinds(std::size_t trials, double luck);
bool simulate_draws(std::size_t trials, double luck);
bool simulate_verdicts(std::size_t trials, double luck);

}  // namespace assay::simulation
