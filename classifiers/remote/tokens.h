#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

struct TokenCounts {
  std::int64_t input = 0;  // Without those written to or read from the server's prompt cache.
  std::int64_t cache_write = 0;
  std::int64_t cache_read = 0;
  std::int64_t output = 0;

  std::int64_t all_input() const { return input + cache_write + cache_read; }
};

// Without the model's tokeniser, so on the high side: a digit or a sign counts as a whole token.
std::int64_t estimate_tokens(std::string_view text);

// The start and the end of `text` in about `tokens`, with a mark that says how much is left out.
std::string shortened_to(std::string_view text, std::int64_t tokens);

}  // namespace assay
