#include <nlohmann/json.hpp>

#include "classifiers/llm/provider.h"
#include "classifiers/remote/ollama_model.h"
#include "classifiers/remote/phrases.h"

namespace assay {
namespace {

ModelFacts look_up(Service& service, const std::string& model) {
  const OllamaModel found = look_up_ollama_model(service, model);
  return {found.digest, found.context_tokens,
          mentions(found.architecture + " " + model, "gptoss|gpt-oss")};
}

// Ollama turns the schema into a grammar. The bounds stop a small model from quoting for ever.
Json bounded_schema(const ChatSettings& settings) {
  Json schema = verdict_schema(settings);
  Json& properties = schema["properties"];
  properties["confidence"].update({{"minimum", 0}, {"maximum", 1}});
  if (settings.takes_sets) properties["label"]["maxItems"] = settings.labels.size();
  properties["citations"]["maxItems"] = 3;
  properties["citations"]["items"]["maxLength"] = 240;
  properties["explanation"]["maxLength"] = 300;
  return schema;
}

Json ollama_request(const Chat& chat, const ChatSettings& settings,
                    const DroppedSettings& left_out) {
  // Without the last two, Ollama drops the start of a long prompt and says nothing.
  Json body{{"model", settings.model},
            {"messages", messages_with_system(chat)},
            {"stream", false},
            {"truncate", false},
            {"shift", false}};
  if (!settings.labels.empty() && !left_out.contains("json_mode")) {
    body["format"] = left_out.contains("schema") ? Json("json") : bounded_schema(settings);
  }
  if (settings.own.has_schema()) body["format"] = settings.own.named_schema()["schema"];
  settings.own.add_openai_tools(body);
  if (!left_out.contains("think"))
    body["think"] = settings.effort ? Json(*settings.effort) : Json(settings.think);
  if (settings.logprobs) body["logprobs"] = true;
  Json& options = body["options"] = {{"num_predict", settings.max_tokens}};
  if (settings.context_tokens) options["num_ctx"] = *settings.context_tokens;
  if (!left_out.contains("seed")) options["seed"] = chat.seed;
  if (settings.temperature && !left_out.contains("temperature")) {
    options["temperature"] = *settings.temperature;
  }
  if (settings.top_p && !left_out.contains("top_p")) options["top_p"] = *settings.top_p;
  return body;
}

std::optional<Reply> read_ollama_reply(const Json& body) {
  if (!member_of(body, "done").is_boolean()) return std::nullopt;
  const bool is_stuck = body["done"] == false;
  const bool cut_off = is_stuck || text_in(body, "done_reason") == "length";
  Reply reply{.text = text_in(body.at("message"), "content"),
              .stop = cut_off ? Reply::Stop::cut_off : Reply::Stop::complete,
              .model = text_in(body, "model"),
              .tokens = {.input = count_in(body, "prompt_eval_count"),
                         .output = count_in(body, "eval_count")},
              .chances = token_chances(member_of(body, "logprobs")),
              .is_stuck = is_stuck,
              .has_thought = !text_in(body.at("message"), "thinking").empty()};
  read_tool_call(body.at("message"), reply);
  return reply;
}

}  // namespace

Provider ollama_provider() {
  return {.name = "ollama",
          .chat_path = "/api/chat",
          // It answers one request at a time unless told otherwise, and the others' clocks run.
          .service = {.jobs = 4, .timeout_seconds = 900},
          .max_tokens = 512,
          .temperature = 0,
          .is_free = true,
          .own_settings = {"think", "num_ctx"},
          .endpoint = ollama_endpoint,
          .look_up = look_up,
          .request = ollama_request,
          .read = read_ollama_reply,
          .unknown_model_mend = ollama_pull_hint};
}

}  // namespace assay
