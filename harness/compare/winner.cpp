#include "harness/compare/winner.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/random.h"

namespace assay {
namespace {

constexpr std::size_t choosing_folds = 5;

// The winner's lead over each rival.
using Leads = std::vector<double>;

// What the winner's held-out cases would lose to those of the runs that the other folds choose.
double held_out_loss(const Leads& whole, const Leads& held_out) {
  constexpr double tie = 1e-12;
  double least = 0;
  for (std::size_t rival = 0; rival < whole.size(); ++rival)
    least = std::min(least, whole[rival] - held_out[rival]);
  double chosen = least > -tie ? 1 : 0;
  double loss = 0;
  for (std::size_t rival = 0; rival < whole.size(); ++rival) {
    if (whole[rival] - held_out[rival] > least + tie) continue;
    ++chosen;
    loss += held_out[rival];
  }
  return loss / chosen;
}

}  // namespace

double accuracy_of(const LoadedRun& run) {
  return ratio_or_zero(std::ranges::count_if(run.outcomes.rows, &Outcome::right),
                       run.outcomes.rows.size());
}

void Winner::add_rival(const std::string& name, const Pairing& pairing) {
  Rival rival{std::vector<std::int32_t>(run_.outcomes.unit_count),
              static_cast<double>(pairing.rows.size())};
  for (const PairedRow& row : pairing.rows)
    rival.leads[run_.outcomes.rows[row.row_b].unit] += row.gain();
  rivals_.emplace(name, std::move(rival));
}

double Winner::expected_accuracy(std::uint64_t seed) const {
  // Units that are alike are dealt together, and so in an order that is not that of the rows.
  std::map<Leads, std::int64_t> alike;
  Leads leads(rivals_.size());
  for (std::size_t unit = 0; unit < run_.outcomes.unit_count; ++unit) {
    for (std::size_t at = 0; const auto& [name, rival] : rivals_)
      leads[at++] = rival.leads[unit] / rival.rows;
    ++alike[leads];
  }
  const std::size_t deals =
      std::clamp<std::size_t>(10'000'000 / (alike.size() * leads.size()), 2, 400);
  Random random(seed);
  double loss = 0;
  for (std::size_t deal = 0; deal < deals; ++deal) {
    Leads whole(leads.size());
    std::vector<Leads> folds(choosing_folds, whole);
    for (const auto& [kind, units] : alike) {
      for (std::int64_t fold = 0, left = units; left > 0; ++fold) {
        const std::int64_t dealt = random.binomial(left, 1.0 / (choosing_folds - fold));
        left -= dealt;
        for (std::size_t rival = 0; rival < kind.size() && dealt > 0; ++rival) {
          folds[fold][rival] += dealt * kind[rival];
          whole[rival] += dealt * kind[rival];
        }
      }
    }
    for (const Leads& held_out : folds) loss += held_out_loss(whole, held_out);
  }
  // What one part of the cases gives a run, the rest must take away, which can overshoot.
  double widest_lead = 0;
  for (const auto& [name, rival] : rivals_)
    widest_lead =
        std::max(widest_lead, std::reduce(rival.leads.begin(), rival.leads.end()) / rival.rows);
  return accuracy_of(run_) - std::min(loss / deals, widest_lead);
}

}  // namespace assay
