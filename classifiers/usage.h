#pragma once

#include <algorithm>

#include "classifiers/verdict.h"

namespace assay {

inline bool has_replies(const Usage& usage) { return usage.requests + usage.cached_replies > 0; }

// One unknown cost makes the sum unknown.
inline Usage& operator+=(Usage& sum, const Usage& part) {
  if (!has_replies(part)) return sum;
  const auto add = [&](std::optional<double>& total, std::optional<double> cost) {
    total = !has_replies(sum) ? cost : total && cost ? std::optional(*total + *cost) : std::nullopt;
  };
  add(sum.cost_usd, part.cost_usd);
  add(sum.full_cost_usd, part.full_cost_usd);
  sum.requests += part.requests;
  sum.cached_replies += part.cached_replies;
  sum.repairs += part.repairs;
  sum.input_tokens += part.input_tokens;
  sum.output_tokens += part.output_tokens;
  sum.cache_age_seconds = std::max(sum.cache_age_seconds, part.cache_age_seconds);
  return sum;
}

// What was paid for replies that no verdict rests on. A run with an empty cache would not need
// them.
inline Usage paid_in_vain(const Usage& usage) {
  return {.requests = usage.requests,
          .input_tokens = usage.input_tokens,
          .output_tokens = usage.output_tokens,
          .cost_usd = usage.cost_usd,
          .full_cost_usd = 0};
}

}  // namespace assay
