#include "classifiers/llm/own_format.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay {
namespace {

Json schema_in(const Path& file, const Limits& limits) {
  Json given = parse_json(read_text(file, limits), {file.string(), 1}, limits);
  if (given.contains("json_schema")) given = Json(given["json_schema"]);
  if (member_of(given, "schema").is_object()) {
    if (text_in(given, "type") == "json_schema") given.erase("type");
    if (!given.contains("name")) given["name"] = "reply";
    return given;
  }
  if (!given.is_object() || given.empty())
    throw Error(Place{file.string()}, "this is no JSON schema",
                {R"(one starts {"type": "object")"});
  return {{"name", "reply"}, {"schema", given}};
}

Json function_of(const Json& tool) { return tool.contains("function") ? tool["function"] : tool; }

Json tools_in(const Path& file, const Limits& limits) {
  Json given = parse_json(read_text(file, limits), {file.string(), 1}, limits);
  if (given.contains("tools")) given = Json(given["tools"]);
  if (!given.is_array()) given = Json::array({given});
  if (given.empty() || std::ranges::any_of(given, [](const Json& tool) {
        return text_in(function_of(tool), "name").empty();
      })) {
    throw Error(Place{file.string()}, "each tool needs a \"name\"",
                {"give one tool or a list, as OpenAI or Anthropic takes them"});
  }
  return given;
}

void rename_key(Json& object, const char* from, const char* to) {
  if (!object.contains(from)) return;
  object[to] = Json(object[from]);
  object.erase(from);
}

}  // namespace

OwnFormat::OwnFormat(const Spec& spec, const Limits& limits) {
  if (const auto file = spec.path("schema")) schema_ = dump_json(schema_in(*file, limits));
  if (const auto file = spec.path("tools")) tools_ = dump_json(tools_in(*file, limits));
  if (spec.text("tool_choice")) tool_choice_ = spec.choice("tool_choice", {"auto", "required"});
}

bool OwnFormat::offers_tool(const std::string& name) const {
  return std::ranges::any_of(json_in(tools_), [&](const Json& tool) {
    return text_in(function_of(tool), "name") == name;
  });
}

Json OwnFormat::named_schema() const { return Json::parse(schema_); }

void OwnFormat::add_openai_tools(Json& request) const {
  if (!has_tools()) return;
  for (Json& tool : request["tools"] = Json::parse(tools_)) {
    if (tool.contains("function")) continue;
    tool.erase("type");
    rename_key(tool, "input_schema", "parameters");
    tool = {{"type", "function"}, {"function", tool}};
  }
  if (!tool_choice_.empty()) request["tool_choice"] = tool_choice_;
}

void OwnFormat::add_anthropic_tools(Json& request) const {
  if (!has_tools()) return;
  for (Json& tool : request["tools"] = Json::parse(tools_)) {
    tool = function_of(tool);
    if (text_in(tool, "type") == "function") tool.erase("type");
    rename_key(tool, "parameters", "input_schema");
  }
  if (!tool_choice_.empty())
    request["tool_choice"]["type"] = tool_choice_ == "auto" ? "auto" : "any";
}

std::string tool_call_text(const std::string& name, const Json& arguments) {
  Json call = arguments.is_string() ? object_in(arguments.get<std::string>()) : arguments;
  if (arguments.is_string() && !call.is_object() && !trim(arguments.get<std::string>()).empty())
    return arguments;
  if (!call.is_object()) call = Json::object();
  call.emplace("tool_name", name);
  return dump_json(call);
}

}  // namespace assay
