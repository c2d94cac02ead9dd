// How often intervals cover the truth, and how often verdicts are right, on made-up classifiers.
// assay_simulation intervals|verdicts|draws|kinds [TRIALS]

#include <cmath>
#include <string_view>

#include "support/text/text.h"
#include "tests/simulation/tally.h"

int main(int argc, char** argv) {
  const double trials = argc > 2 ? assay::parse_number(argv[2]).value_or(0) : 1000;
  const std::string_view part = argc > 1 ? argv[1] : "";
  using namespace assay::simulation;
  const auto simulate = part == "intervals"  ? simulate_intervals
                        : part == "verdicts" ? simulate_verdicts
                        : part == "kinds"    ? simulate_kinds
                        : part == "draws"    ? simulate_draws
                                             : nullptr;
  if (trials < 1 || simulate == nullptr) return 2;
  const double luck = trials >= 1000 ? 0 : 400 * std::sqrt(0.05 * 0.95 / trials);
  return simulate(static_cast<std::size_t>(trials), luck) ? 0 : 1;
}
