#include "harness/import/totals.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "harness/metrics/bootstrap.h"
#include "harness/metrics/outcomes.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t mistakes_kept = 10;
constexpr std::size_t mistake_text_bytes = 300;
constexpr double picodollars = 1e12;

bool ranks_before(const Mistake& a, const Mistake& b) {
  return std::tie(b.confidence, a.id, a.label, a.predicted, a.text) <
         std::tie(a.confidence, b.id, b.label, b.predicted, b.text);
}

}  // namespace

void TotalsBuilder::add_usage(const Usage& usage) {
  any_usage_ = true;
  totals_.usage.requests += usage.requests;
  totals_.usage.cached_replies += usage.cached_replies;
  totals_.usage.repairs += usage.repairs;
  totals_.usage.input_tokens += usage.input_tokens;
  totals_.usage.output_tokens += usage.output_tokens;
  totals_.usage.cache_age_seconds =
      std::max(totals_.usage.cache_age_seconds, usage.cache_age_seconds);
  paid_ += std::llround(usage.cost_usd.value_or(0) * picodollars);
  full_cost_ += std::llround(usage.full_cost_usd.value_or(0) * picodollars);
  paid_known_ = paid_known_ && usage.cost_usd;
  full_cost_known_ = full_cost_known_ && usage.full_cost_usd;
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
  Mistake mistake{prediction.id, prediction.label, prediction.predicted, *prediction.confidence,
                  std::string(utf8_prefix(redact_keys(text), mistake_text_bytes))};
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
  if (!prediction.text.empty()) totals_.has_text = true;
  if (prediction.shortened) ++totals_.shortened;
  if (prediction.usage) add_usage(*prediction.usage);
  if (prediction.seconds) seconds_.push_back(*prediction.seconds);
  add_mistake(prediction);
}

Totals TotalsBuilder::finish() {
  if (any_usage_ && paid_known_) totals_.usage.cost_usd = paid_ / picodollars;
  if (any_usage_ && full_cost_known_) totals_.usage.full_cost_usd = full_cost_ / picodollars;
  if (!seconds_.empty()) {
    std::ranges::sort(seconds_);
    totals_.latency = {quantile(seconds_, 0.5), quantile(seconds_, 0.95)};
  }
  return std::move(totals_);
}

}  // namespace assay
