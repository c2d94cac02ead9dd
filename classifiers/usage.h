#pragma once

#include <algorithm>

#include "classifiers/verdict.h"

namespace assay {

inline bool has_replies(const Usage& usage) { return usage.requests + usage.cached_replies > 0; }

// One unknown cost makes the sum unknown.
inline Usage sum_of(const Usage& a, const Usage& b) {
  const auto add = [](std::optional<double> x, std::optional<double> y) {
    return x && y ? std::optional(*x + *y) : std::nullopt;
  };
  return {a.requests + b.requests,
          a.cached_replies + b.cached_replies,
          a.repairs + b.repairs,
          a.input_tokens + b.input_tokens,
          a.output_tokens + b.output_tokens,
          add(a.cost_usd, b.cost_usd),
          add(a.full_cost_usd, b.full_cost_usd),
          std::max(a.cache_age_seconds, b.cache_age_seconds)};
}

// Without a reply, there is no cost to be known.
inline Usage& operator+=(Usage& sum, const Usage& part) {
  if (has_replies(part)) sum = has_replies(sum) ? sum_of(sum, part) : part;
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
