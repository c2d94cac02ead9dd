#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/llm/chat.h"
#include "classifiers/remote/service.h"
#include "support/json/json.h"

namespace assay {

struct ModelFacts {
  std::string digest;                          // Empty if the server gives none.
  std::optional<std::int64_t> context_tokens;  // The most that the model can read.
  bool thinks_in_levels = false;               // As gpt-oss does, which cannot stop.
};

// What differs between the chat protocols, and nothing else.
struct Provider {
  std::string name;
  std::string chat_path;
  ServiceDefaults service;
  std::int64_t max_tokens = 0;
  std::optional<double> temperature;  // Sent when the SPEC has none.
  bool is_free = false;
  bool has_logprobs = true;
  std::vector<std::string> own_settings;

  Endpoint (*endpoint)(const Spec& spec) = nullptr;

  // Null where the server tells nothing of its models.
  ModelFacts (*look_up)(Service& service, const std::string& model) = nullptr;

  Json (*request)(const Chat& chat, const ChatSettings& settings,
                  const DroppedSettings& left_out) = nullptr;

  // Nothing, or a JSON exception, if the body is not a whole reply.
  std::optional<Reply> (*read)(const Json& body) = nullptr;

  std::string (*unknown_model_mend)(const std::string& model) = nullptr;
};

Provider ollama_provider();
Provider claude_provider();
Provider openai_provider();

// The verdict's schema, in the part of JSON Schema that every provider takes.
Json verdict_schema(const ChatSettings& settings);

// The system message, then the others, as Ollama and OpenAI take them.
Json messages_with_system(const Chat& chat);

// The first of a message's "tool_calls" in place of its text, as Ollama and OpenAI give them.
void read_tool_call(const Json& message, Reply& reply);

// A list of {token, logprob}, or null.
std::vector<TokenChance> token_chances(const Json& list);

}  // namespace assay
