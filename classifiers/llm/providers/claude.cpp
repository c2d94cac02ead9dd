#include <nlohmann/json.hpp>

#include "classifiers/llm/provider.h"
#include "support/text/text.h"

namespace assay {
namespace {

// No model caches a prefix of under 512 tokens.
constexpr std::size_t shortest_cached_bytes = 1500;

Json text_block(std::string_view text) { return {{"type", "text"}, {"text", text}}; }

Json cached_block(std::string_view text) {
  Json block = text_block(text);
  block["cache_control"] = {{"type", "ephemeral"}};
  return block;
}

// The mark goes on the last block that every case shares: the start of the first message where
// that is worth a block of its own, else the system message.
void add_prompt(const Chat& chat, const ChatSettings& settings, bool caches, Json& body) {
  const std::string_view first = chat.messages.front().content;
  const std::size_t system_bytes = chat.system ? chat.system->size() : 0;
  const bool splits = caches && chat.shared_bytes > 200 &&
                      system_bytes + chat.shared_bytes >= shortest_cached_bytes &&
                      !trim(first.substr(chat.shared_bytes)).empty();
  if (chat.system) {
    const bool marks =
        caches && !splits && (!settings.labels.empty() || system_bytes >= shortest_cached_bytes);
    body["system"] = marks ? Json::array({cached_block(*chat.system)}) : Json(*chat.system);
  }
  Json messages = messages_with_system({.messages = chat.messages});
  for (; text_in(messages[0], "role") == "system" || text_in(messages[0], "role") == "developer";
       messages.erase(0)) {
    Json& system = body["system"];
    if (system.is_string()) system = Json::array({text_block(system.get<std::string>())});
    for (const Json& part : member_of(messages[0], "content"))
      system.push_back(part.is_string() ? text_block(part.get<std::string>()) : part);
  }
  if (splits) {
    messages[0]["content"] = Json::array({cached_block(first.substr(0, chat.shared_bytes)),
                                          text_block(first.substr(chat.shared_bytes))});
  }
  body["messages"] = std::move(messages);
}

Json claude_request(const Chat& chat, const ChatSettings& settings,
                    const DroppedSettings& left_out) {
  Json body{{"model", settings.model}, {"max_tokens", settings.max_tokens}};
  add_prompt(chat, settings,
             chat.system_is_shared && !chat.is_verbatim && !left_out.contains("cache_control"),
             body);
  if (!settings.labels.empty() && !left_out.contains("schema")) {
    body["output_config"]["format"] = {{"type", "json_schema"},
                                       {"schema", verdict_schema(settings)}};
  }
  if (settings.own.has_schema())
    body["output_config"]["format"] = {{"type", "json_schema"},
                                       {"schema", settings.own.named_schema()["schema"]}};
  settings.own.add_anthropic_tools(body);
  if (settings.effort && !left_out.contains("effort"))
    body["output_config"]["effort"] = *settings.effort;
  if (settings.temperature && !left_out.contains("temperature")) {
    body["temperature"] = *settings.temperature;
  }
  if (settings.top_p && !left_out.contains("top_p")) body["top_p"] = *settings.top_p;
  return body;
}

std::optional<Reply> read_claude_reply(const Json& body) {
  const Json& usage = member_of(body, "usage");
  const std::string reason = text_in(body, "stop_reason");
  Reply reply{.stop = reason == "refusal" ? Reply::Stop::refusal
                      : reason == "end_turn" || reason == "stop_sequence" || reason == "tool_use"
                          ? Reply::Stop::complete
                          : Reply::Stop::cut_off,
              .model = text_in(body, "model"),
              .tokens = {.input = count_in(usage, "input_tokens"),
                         .cache_write = count_in(usage, "cache_creation_input_tokens"),
                         .cache_read = count_in(usage, "cache_read_input_tokens"),
                         .output = count_in(usage, "output_tokens")}};
  for (const Json& block : body.at("content")) {
    if (text_in(block, "type") == "text") reply.text += text_in(block, "text");
    reply.has_thought |= text_in(block, "type").ends_with("thinking");
    if (text_in(block, "type") != "tool_use") continue;
    reply.text = tool_call_text(text_in(block, "name"), member_of(block, "input"));
    break;
  }
  return reply;
}

}  // namespace

Provider claude_provider() {
  return {.name = "claude",
          .chat_path = "/v1/messages",
          .service = {.jobs = 8, .timeout_seconds = 300},
          .max_tokens = 4096,  // Thinking, which some models cannot turn off, counts against it.
          .has_logprobs = false,
          .own_settings = {"effort", "batch"},
          .endpoint = anthropic_endpoint,
          .request = claude_request,
          .read = read_claude_reply,
          .unknown_model_mend = [](const std::string&) {
            return std::string("check the model's name, such as claude:claude-haiku-5-5");
          }};
}

}  // namespace assay
