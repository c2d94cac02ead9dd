#include "classifiers/llm/conversation.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>

#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Where a message has its texts.
std::vector<Json*> texts_within(Json& message) {
  std::vector<Json*> texts;
  if (!message.contains("content")) return texts;
  for (Json& part : message["content"]) {
    if (part.is_string()) texts.push_back(&part);
    if (member_of(part, "text").is_string()) texts.push_back(&part["text"]);
  }
  return texts;
}

Json messages_of_request(const Json& request, const Place& place) {
  for (const auto& entry : request.items()) {
    if (entry.key() == "messages" || entry.key() == "system") continue;
    throw Error(
        place, fmt::format("\"{}\" is no part of a conversation", entry.key()),
        {"leave it out, and give it in the SPEC, as in temperature=0, schema=FILE or tools=FILE"});
  }
  Json messages = member_of(request, "messages");
  if (request.contains("system") && messages.is_array())
    messages.insert(messages.begin(), Json{{"role", "system"}, {"content", request["system"]}});
  return messages;
}

}  // namespace

Message Turn::filled(const std::function<std::string(const Template&)>& fill) const {
  if (as_written.empty()) return {role, fill(texts.front())};
  Json whole = Json::parse(as_written);
  Message message{role};
  for (std::size_t at = 0; Json* text : texts_within(whole)) {
    *text = fill(texts[at++]);
    message.content += text->get<std::string>();
  }
  message.as_written = dump_json(whole);
  return message;
}

std::vector<Turn> read_conversation(const TaskFile& file, const Limits& limits) {
  const Place place{file.origin};
  const char* form = R"(write a JSON list of {"role": ..., "content": ...})";
  const std::string& text = file.content;
  if (!trim(text).starts_with('[') && !trim(text).starts_with('{'))
    throw Error(place, "this is not JSON", {form, "for the text of one message, give prompt=FILE"});
  Json messages = parse_json(text, {place.file, 1}, limits);
  if (messages.is_object()) messages = messages_of_request(messages, place);
  if (!messages.is_array()) throw Error(place, "there is no list of messages in it", {form});
  std::vector<Turn> turns;
  for (Json& message : messages) {
    const std::string origin = fmt::format("{}, message {}", place.file, turns.size() + 1);
    Turn& turn = turns.emplace_back(Turn{text_in(message, "role")});
    for (const Json* part : texts_within(message)) turn.texts.emplace_back(TaskFile{origin, *part});
    if (turn.role.empty() ||
        (turn.texts.empty() && !message.contains("content") && !message.contains("tool_calls")))
      throw Error(Place{origin}, "it needs a role and a content", {form});
    if (message.size() > 2 || !member_of(message, "content").is_string())
      turn.as_written = dump_json(message);
  }
  if (std::ranges::count(turns, "user", &Turn::role) == 0)
    throw Error(place, "no message has the role \"user\"", {form});
  return turns;
}

void refuse_conversation(const TaskFile& file) {
  static const RE2 chat(
      R"(\s*(?:\[\s*\{|\{)(?s:.*)["']role["']\s*:\s*["'](?:system|developer|user)["'](?s:.*)[\]}]\s*)");
  static const RE2 yaml(
      R"((?m)\A(?:\s|#.*|---|messages:)*-\s+role:\s*["']?(?:system|developer|user))");
  if (!RE2::FullMatch(file.content, chat) && !RE2::PartialMatch(file.content, yaml)) return;
  throw Error(Place{file.origin},
              "this is a conversation, and would be sent as the text of one message",
              {"give it, as JSON, with messages=FILE"});
}

}  // namespace assay
