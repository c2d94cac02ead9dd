#include "harness/import/totals.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "classifiers/usage.h"
#include "harness/metrics/outcomes.h"
#include "support/text/name_table.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t mistakes_kept = 10;
constexpr std::size_t mistake_text_bytes = 300;
constexpr double picodollars = 1e12;

Usage with_costs(Usage usage, double (*converted)(double)) {
  for (std::optional<double>* cost : {&usage.cost_usd, &usage.full_cost_usd}) {
    if (*cost) *cost = converted(**cost);
  }
  return usage;
}

// The value at `share` of the way through sorted numbers, interpolated as NumPy does.
double quantile(std::span<const double> sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

bool ranks_before(const Mistake& a, const Mistake& b) {
  return std::tie(b.confidence, a.id, a.label, a.predicted, a.text) <
         std::tie(a.confidence, b.id, b.label, b.predicted, b.text);
}

}  // namespace

void TotalsBuilder::add_usage(const Usage& usage) {
  usage_ = std::exchange(any_usage_, true) ? sum_of(usage_, usage) : usage;
}

void TotalsBuilder::add_mistake(const Prediction& prediction) {
  std::vector<Mistake>& kept = totals_.confident_mistakes;
  if (!prediction.confidence || prediction.predicted == abstain_column) return;
  if (kept.size() == mistakes_kept && *prediction.confidence < kept.back().confidence) return;
  const bool floored =
      !prediction.raw_predicted.empty() && prediction.raw_predicted != prediction.predicted;
  if (floored || prediction.predicted == prediction.label ||
      label_key(prediction.predicted) == label_key(prediction.label)) {
    return;
  }
  const std::string& text =
      prediction.citations.empty() ? prediction.text : prediction.citations.front();
  keep_if_among_worst({prediction.id, prediction.label, prediction.predicted,
                       *prediction.confidence,
                       std::string(utf8_prefix(redact_keys(text), mistake_text_bytes))});
}

void TotalsBuilder::keep_if_among_worst(Mistake mistake) {
  std::vector<Mistake>& kept = totals_.confident_mistakes;
  if (const auto same = std::ranges::find(kept, mistake.id, &Mistake::id);
      !mistake.id.empty() && same != kept.end()) {
    if (ranks_before(*same, mistake)) return;
    kept.erase(same);
  }
  const auto place = std::ranges::upper_bound(kept, mistake, ranks_before);
  kept.insert(place, std::move(mistake));
  if (kept.size() > mistakes_kept) kept.pop_back();
}

void TotalsBuilder::add(const Prediction& prediction) {
  totals_.citations.offered += prediction.citations.size() + prediction.dropped_citations.size();
  totals_.citations.dropped += prediction.dropped_citations.size();
  if (prediction.evidence_hit) ++totals_.citations.with_evidence;
  if (prediction.evidence_hit == true) ++totals_.citations.evidence_hits;
  if (prediction.error) ++totals_.errors_by_kind[prediction.error->kind];
  for (const std::string& kind : prediction.repaired) ++totals_.repairs_by_kind[kind];
  if (!prediction.text.empty()) totals_.text_hashes.push_back(NameTable::hash_of(prediction.text));
  if (prediction.shortened) ++totals_.shortened;
  if (prediction.usage)
    add_usage(
        with_costs(*prediction.usage, [](double cost) { return std::round(cost * picodollars); }));
  if (prediction.seconds) seconds_.push_back(*prediction.seconds);
  add_mistake(prediction);
}

void TotalsBuilder::append(const TotalsBuilder& later) {
  const Totals& more = later.totals_;
  for (const auto count : {&CitationTotals::offered, &CitationTotals::dropped,
                           &CitationTotals::with_evidence, &CitationTotals::evidence_hits}) {
    totals_.citations.*count += more.citations.*count;
  }
  for (const auto& [kind, count] : more.errors_by_kind) totals_.errors_by_kind[kind] += count;
  for (const auto& [kind, count] : more.repairs_by_kind) totals_.repairs_by_kind[kind] += count;
  totals_.text_hashes.insert(totals_.text_hashes.end(), more.text_hashes.begin(),
                             more.text_hashes.end());
  totals_.shortened += more.shortened;
  if (later.any_usage_) add_usage(later.usage_);
  seconds_.insert(seconds_.end(), later.seconds_.begin(), later.seconds_.end());
  for (const Mistake& mistake : more.confident_mistakes) keep_if_among_worst(mistake);
}

Totals TotalsBuilder::finish() {
  totals_.usage = with_costs(usage_, [](double cost) { return cost / picodollars; });
  if (!seconds_.empty()) {
    std::ranges::sort(seconds_);
    totals_.latency = {quantile(seconds_, 0.5), quantile(seconds_, 0.95)};
  }
  return std::move(totals_);
}

}  // namespace assay
