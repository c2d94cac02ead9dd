#include <nlohmann/json.hpp>

#include "classifiers/llm/provider.h"

namespace assay {
namespace {

Json response_format(const ChatSettings& settings, const DroppedSettings& left_out) {
  if (left_out.contains("schema")) return {{"type", "json_object"}};
  return {{"type", "json_schema"},
          {"json_schema",
           {{"name", "verdict"}, {"strict", true}, {"schema", verdict_schema(settings)}}}};
}

Json openai_request(const Chat& chat, const ChatSettings& settings,
                    const DroppedSettings& left_out) {
  Json body{{"model", settings.model}, {"messages", messages_with_system(chat)}};
  // The older name first: a server that wants the newer one says so, but some that lack it ignore
  // it.
  body[left_out.contains("max_tokens") ? "max_completion_tokens" : "max_tokens"] =
      settings.max_tokens;
  if (!settings.labels.empty() && !left_out.contains("json_mode")) {
    body["response_format"] = response_format(settings, left_out);
  }
  if (settings.own.has_schema())
    body["response_format"] = {{"type", "json_schema"},
                               {"json_schema", settings.own.named_schema()}};
  settings.own.add_openai_tools(body);
  if (!left_out.contains("seed")) body["seed"] = chat.seed;
  if (settings.temperature && !left_out.contains("temperature")) {
    body["temperature"] = *settings.temperature;
  }
  if (settings.top_p && !left_out.contains("top_p")) body["top_p"] = *settings.top_p;
  if (settings.effort && !left_out.contains("effort")) body["reasoning_effort"] = *settings.effort;
  if (settings.logprobs) body["logprobs"] = true;
  return body;
}

TokenCounts openai_tokens(const Json& usage) {
  const std::int64_t input = count_in(usage, "prompt_tokens");
  const Json& details = member_of(usage, "prompt_tokens_details");
  const std::int64_t read = std::min(input, count_in(details, "cached_tokens"));
  const std::int64_t written = std::min(
      input - read,
      std::max(count_in(details, "cache_write_tokens"), count_in(usage, "cache_write_tokens")));
  // Gemini and xAI leave thinking out of completion_tokens.
  std::int64_t output = count_in(usage, "completion_tokens");
  const std::int64_t thought =
      count_in(member_of(usage, "completion_tokens_details"), "reasoning_tokens");
  if (thought > output) output += thought;
  return {.input = input - read - written,
          .cache_write = written,
          .cache_read = read,
          .output = std::max(output, count_in(usage, "total_tokens") - input)};
}

std::optional<Reply> read_openai_reply(const Json& body) {
  const Json& choice = body.at("choices").at(0);
  const Json& message = choice.at("message");
  const std::string reason = text_in(choice, "finish_reason");
  if (reason == "error" || reason == "abort") return std::nullopt;
  Reply reply{.text = text_in(message, "content"),
              .stop = reason == "length" ? Reply::Stop::cut_off : Reply::Stop::complete,
              .model = text_in(body, "model"),
              .tokens = openai_tokens(member_of(body, "usage")),
              .chances = token_chances(member_of(member_of(choice, "logprobs"), "content"))};
  if (const Json& parts = member_of(message, "content"); parts.is_array()) {
    for (const Json& part : parts) reply.text += text_in(part, "text");
  }
  read_tool_call(message, reply);
  reply.has_thought =
      !(text_in(message, "reasoning_content") + text_in(message, "reasoning")).empty() ||
      count_in(member_of(member_of(body, "usage"), "completion_tokens_details"),
               "reasoning_tokens") > 0;
  if (const std::string refusal = text_in(message, "refusal");
      !refusal.empty() || reason == "content_filter") {
    reply.stop = Reply::Stop::refusal;
    reply.text += refusal;
  }
  return reply;
}

}  // namespace

Provider openai_provider() {
  return {.name = "openai",
          .chat_path = "/chat/completions",
          .service = {.jobs = 8, .timeout_seconds = 300},
          .max_tokens = 1024,
          .temperature = 0,
          .own_settings = {"effort"},
          .endpoint = openai_endpoint,
          .request = openai_request,
          .read = read_openai_reply,
          .unknown_model_mend = [](const std::string&) {
            return std::string("check the model's name, and that the address ends in /v1");
          }};
}

}  // namespace assay
