#include "support/json/json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/json/json_string.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

// The library's messages start with its own code and position, and end with a copy of the input.
std::string cause_of(const Json::exception& fault) {
  std::string_view message = fault.what();
  if (const auto dash = message.find(" - "); dash != message.npos) {
    message.remove_prefix(dash + 3);
  } else if (const auto code = message.find("] "); code != message.npos) {
    message.remove_prefix(code + 2);
  }
  return std::string(utf8_prefix(message.substr(0, message.find("; last read")), 160));
}

}  // namespace

std::size_t json_depth(std::string_view text) {
  std::size_t depth = 0;
  std::size_t deepest = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = closing_quote(text, at);
    } else if (c == '[' || c == '{') {
      deepest = std::max(deepest, ++depth);
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return deepest;
}

Json parse_json(std::string_view text, const Place& start, const Limits& limits) {
  if (json_depth(text) > limits.nesting) {
    throw Error(start, fmt::format("JSON is nested more than {} deep", limits.nesting),
                {"raise the limit with --max-nesting"});
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& fault) {
    const std::string_view before = text.substr(0, fault.byte > 0 ? fault.byte - 1 : 0);
    const std::size_t line =
        std::max<std::size_t>(start.line, 1) + std::ranges::count(before, '\n');
    throw Error(Place{start.file, line}, "not valid JSON: " + cause_of(fault));
  } catch (const Json::exception& fault) {
    throw Error(start, "not valid JSON: " + cause_of(fault));
  }
}

Json json_in(std::string_view text, const Limits& limits) {
  Json json = json_depth(text) <= limits.nesting ? Json::parse(text, nullptr, false) : Json();
  return json.is_discarded() ? Json() : json;
}

Json object_in(std::string_view text, const Limits& limits) {
  Json json = json_in(text, limits);
  return json.is_object() ? json : Json();
}

const Json& member_of(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_in(const Json& object, const char* key) {
  const Json& value = member_of(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::int64_t count_in(const Json& object, const char* key) {
  const Json& value = member_of(object, key);
  constexpr double largest = 0x1p53;  // Exact as a double, and leaves room to add such counts up.
  return value.is_number()
             ? static_cast<std::int64_t>(std::clamp(value.get<double>(), 0.0, largest))
             : 0;
}

std::string dump_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void redact_keys_in(Json& json) {
  if (json.is_string()) {
    auto& text = json.get_ref<std::string&>();
    if (holds_key(text)) text = redact_keys(text);
  }
  if (!json.is_structured()) return;
  for (Json& item : json) redact_keys_in(item);
  if (!json.is_object()) return;
  auto& members = json.get_ref<Json::object_t&>();
  if (std::ranges::none_of(members, [](const auto& member) { return holds_key(member.first); }))
    return;
  Json::object_t masked;
  for (auto& [key, value] : members) masked.emplace(redact_keys(key), std::move(value));
  json = std::move(masked);
}

}  // namespace assay
