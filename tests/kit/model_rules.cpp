#include "tests/kit/model_rules.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <initializer_list>

#include "support/text/text.h"

namespace assay {
namespace {

using Names = std::initializer_list<const char*>;

std::string first_present(const Json& object, Names names) {
  for (const char* name : names) {
    if (object.contains(name)) return name;
  }
  return "";
}

std::string keys_complaint(const Json& object, Names required, Names optional) {
  for (const std::string name : required) {
    if (!object.contains(name)) return name + ": Field required";
  }
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(required, key) + std::ranges::count(optional, key) == 0) {
      return key + ": Extra inputs are not permitted";
    }
  }
  return "";
}

// Both services want closed objects. OpenAI's strict mode also wants every property required.
std::string schema_complaint(const Json& schema, bool strict) {
  if (strict && schema.value("enum", Json()).size() > 1000) return "at most 1000 enum values";
  if (!strict) {
    const std::string keyword =
        first_present(schema, {"minimum", "maximum", "multipleOf", "minLength", "maxLength",
                               "maxItems", "oneOf", "not", "nullable"});
    if (!keyword.empty()) return "property '" + keyword + "' is not supported";
    if (schema.value("minItems", 0) > 1) return "'minItems' must be 0 or 1";
  }
  if (schema.contains("items")) return schema_complaint(schema["items"], strict);
  if (schema.value("type", "") != "object") return "";
  if (schema.value("additionalProperties", Json()) != false) {
    return "'additionalProperties' must be false";
  }
  const Json& properties = schema.at("properties");
  if (strict && schema.value("required", Json()).size() != properties.size()) {
    return "'required' must list every property";
  }
  for (const Json& property : properties) {
    if (std::string fault = schema_complaint(property, strict); !fault.empty()) return fault;
  }
  return "";
}

std::string content_complaint(const Json& content) {
  if (content.is_string()) {
    return trim(content.get<std::string>()).empty() ? "text content blocks must be non-empty" : "";
  }
  for (const Json& block : content) {
    std::string fault = keys_complaint(block, {"type", "text"}, {"cache_control"});
    if (fault.empty()) fault = content_complaint(block["text"]);
    if (!fault.empty()) return fault;
    if (block.contains("cache_control") && block["cache_control"].at("type") != "ephemeral") {
      return "cache_control.type: Input should be 'ephemeral'";
    }
  }
  return "";
}

std::string conversation_complaint(const Json& body) {
  const Json& messages = body["messages"];
  if (messages.empty()) return "messages: at least one message is required";
  for (const Json& message : messages) {
    if (message.at("role") != "user" && message["role"] != "assistant") {
      return "messages: Unexpected role; use the top-level `system` parameter";
    }
    if (const std::string fault = content_complaint(message.at("content")); !fault.empty()) {
      return "messages: " + fault;
    }
  }
  if (messages.back()["role"] != "user") return "This model does not support assistant prefill";
  return body.contains("system") ? content_complaint(body["system"]) : "";
}

}  // namespace

std::string claude_complaint(const Json& body) {
  std::string fault = keys_complaint(body, {"model", "max_tokens", "messages"},
                                     {"system", "output_config", "temperature", "top_p", "top_k",
                                      "stop_sequences", "thinking", "metadata", "stream"});
  if (fault.empty()) fault = conversation_complaint(body);
  if (!fault.empty()) return fault;
  const std::string sampling = first_present(body, {"temperature", "top_p", "top_k"});
  if (!sampling.empty() && body["model"] != "claude-haiku-4-5") {
    return "`" + sampling + "` is deprecated for this model.";
  }
  const Json output = body.value("output_config", Json::object());
  fault = keys_complaint(output, {}, {"format", "effort"});
  if (fault.empty() && output.contains("format")) {
    fault = keys_complaint(output["format"], {"type", "schema"}, {});
    if (fault.empty() && output["format"]["type"] != "json_schema") fault = "unknown type";
    if (fault.empty()) fault = schema_complaint(output["format"]["schema"], false);
  }
  return fault.empty() ? "" : "output_config.format: " + fault;
}

std::string openai_complaint(const Json& body) {
  std::string fault =
      keys_complaint(body, {"model", "messages"},
                     {"max_tokens", "max_completion_tokens", "response_format", "seed", "stream",
                      "temperature", "top_p", "logprobs", "top_logprobs", "reasoning_effort"});
  if (!fault.empty()) return fault;
  if (body["model"] == "reasoner") {
    if (body.contains("max_tokens")) {
      return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    }
    const std::string sampling = first_present(body, {"temperature", "top_p", "logprobs"});
    if (!sampling.empty()) return "Unsupported parameter: '" + sampling + "' with this model.";
  }
  const Json format = body.value("response_format", Json::object());
  if (format.value("type", "") == "json_object" &&
      ascii_lower(dump_json(body["messages"])).find("json") == std::string::npos) {
    return "'messages' must contain the word 'json' to use 'response_format' of type 'json_object'";
  }
  if (format.value("type", "") != "json_schema") return "";
  const Json& named = format.at("json_schema");
  fault = keys_complaint(named, {"name", "schema"}, {"strict", "description"});
  if (fault.empty() && named.value("strict", false))
    fault = schema_complaint(named["schema"], true);
  return fault.empty() ? "" : "Invalid schema for response_format: " + fault;
}

// Ollama ignores a misplaced key, and streams unless told not to. Either would be a silent fault.
std::string ollama_complaint(const Json& body) {
  if (body.value("stream", true)) return "this server does not stream";
  if (body.value("think", false)) return dump_json(body.at("model")) + " does not support thinking";
  return keys_complaint(body, {"model", "messages", "stream"},
                        {"format", "think", "logprobs", "top_logprobs", "keep_alive", "options",
                         "truncate", "shift"});
}

}  // namespace assay
