#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "classifiers/registry.h"
#include "classifiers/remote/tokens.h"

namespace assay {

// Dollars for a million tokens.
struct Price {
  double input = 0;
  double output = 0;
  double cache_write = 0;
  double cache_read = 0;
  std::int64_t long_prompt_tokens = INT64_MAX;
  double long_prompt_factor = 1;
  std::string source;

  double cost(const TokenCounts& tokens, bool batched) const;
};

// What `find_price` must know of a model.
struct Priced {
  std::string model;
  bool is_local = false;
  bool writes = true;  // False for an embedder, which has no price for output.
};

// From the SPEC's `price_in` and `price_out`, else the user's table, else the built-in one. Without
// one, --max-cost is refused.
std::optional<Price> find_price(const Spec& spec, const Priced& priced, const Context& context);

}  // namespace assay
