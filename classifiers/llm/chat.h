#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classifiers/llm/own_format.h"
#include "classifiers/llm/thinking.h"
#include "classifiers/remote/tokens.h"
#include "support/text/text.h"

namespace assay {

struct Message {
  std::string role;
  std::string content;
  std::string
      as_written;  // The whole message as JSON, if the user's has more than a role and a text.
};

// One request to a language model, in no provider's form.
struct Chat {
  std::optional<std::string> system;
  bool system_is_shared = true;  // Whether it is the same for every case.
  std::vector<Message> messages;
  std::size_t shared_bytes =
      0;  // How much of the first message's start is the same for every case.
  std::uint32_t seed = 0;
  bool is_verbatim =
      false;  // Whether it is the user's own conversation, to which nothing is added.
};

inline std::int64_t estimate_tokens(const Chat& chat) {
  constexpr std::int64_t tokens_a_message = 8;
  std::int64_t tokens = tokens_a_message + (chat.system ? estimate_tokens(*chat.system) : 0);
  for (const Message& message : chat.messages)
    tokens += tokens_a_message + estimate_tokens(message.content);
  return tokens;
}

// What all the requests of a run have in common.
struct ChatSettings {
  std::string model;
  std::vector<std::string> labels;  // The verdict's closed set. Empty: the reply's form is free.
  bool takes_sets = false;          // Whether it lists any number of them.
  std::optional<double> temperature;
  std::optional<double> top_p;
  std::int64_t max_tokens = 0;
  bool logprobs = false;
  bool think = false;
  std::optional<std::string> effort;
  std::optional<std::int64_t> context_tokens;
  std::int64_t highest_cap = 0;  // That `max_tokens` may be raised to, for a model that thinks,
  std::optional<std::int64_t> widest_context;  // and `context_tokens` with it.
  OwnFormat own;
};

// The parts of a request that a server rejected, and that are left out.
using DroppedSettings = std::set<std::string>;

struct TokenChance {
  std::string token;
  double logprob = 0;
};

struct Reply {
  enum class Stop { complete, cut_off, refusal };

  std::string text;
  Stop stop = Stop::complete;
  std::string model;  // As the server names it.
  TokenCounts tokens;
  std::vector<TokenChance> chances;
  std::optional<double> seconds;
  bool batched = false;
  bool is_stuck = false;             // The server cut it off for repeating itself.
  DroppedSettings dropped_settings;  // Those of the request that it answers.
  bool has_thought = false;          // Whether the server tells of thinking apart from the text.
  std::int64_t requests = 1;         // Its tokens are those of all of them.

  bool ran_out_thinking() const {
    if (stop != Stop::cut_off || is_stuck) return false;
    // An answer that took most of the tokens itself would only ramble on.
    const std::string_view answer = after_thinking(text);
    const std::int64_t all = std::max(tokens.output, estimate_tokens(text));
    return answer.empty() || ((has_thought || answer.size() < trim(text).size()) &&
                              all > 4 * estimate_tokens(answer));
  }

  // Some servers send no usage.
  bool has_counts() const { return tokens.all_input() > 0 && (tokens.output > 0 || text.empty()); }
};

}  // namespace assay
