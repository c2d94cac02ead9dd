#include "classifiers/llm/provider.h"

#include <nlohmann/json.hpp>

namespace assay {

Json verdict_schema(const ChatSettings& settings) {
  Json schema = Json::parse(R"({
    "type": "object",
    "properties": {
      "label": {"type": "string"},
      "confidence": {"type": "number"},
      "citations": {"type": "array", "items": {"type": "string"}},
      "explanation": {"type": "string"}
    },
    "required": ["label", "confidence", "citations", "explanation"],
    "additionalProperties": false
  })");
  Json& label = schema["properties"]["label"];
  label["enum"] = settings.labels;
  if (settings.takes_sets) label = {{"type", "array"}, {"items", label}};
  return schema;
}

Json messages_with_system(const Chat& chat) {
  Json messages = Json::array();
  if (chat.system) messages.push_back({{"role", "system"}, {"content", *chat.system}});
  for (const Message& message : chat.messages) {
    messages.push_back(message.as_written.empty()
                           ? Json{{"role", message.role}, {"content", message.content}}
                           : Json::parse(message.as_written));
  }
  return messages;
}

void read_tool_call(const Json& message, Reply& reply) {
  const Json& calls = member_of(message, "tool_calls");
  if (!calls.is_array() || calls.empty()) return;
  const Json& call = member_of(calls.front(), "function");
  reply.text = tool_call_text(text_in(call, "name"), member_of(call, "arguments"));
}

std::vector<TokenChance> token_chances(const Json& list) {
  std::vector<TokenChance> chances;
  for (const Json& entry : list) chances.push_back({text_in(entry, "token"), entry.at("logprob")});
  return chances;
}

}  // namespace assay
