#include "classifiers/llm/reply_form.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "classifiers/llm/own_format.h"
#include "classifiers/llm/thinking.h"
#include "classifiers/verdict_json.h"
#include "corpus/label_sets.h"
#include "support/json/json_string.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string_view inside_fence(std::string_view text) {
  if (!text.starts_with("```") || !text.ends_with("```") || text.size() < 6) return text;
  text = text.substr(3, text.size() - 6);
  const std::size_t first_break = text.find('\n');
  const bool has_more_lines = first_break != text.npos && !trim(text.substr(first_break)).empty();
  return trim(has_more_lines ? text.substr(first_break) : text);
}

// The outermost {...} spans of a text, in one pass.
std::vector<std::string_view> braced_spans(std::string_view text) {
  std::vector<std::string_view> spans;
  std::size_t depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' && depth > 0) {
      at = closing_quote(text, at);
    } else if (c == '{' && depth++ == 0) {
      start = at;
    } else if (c == '}' && depth > 0) {
      if (--depth == 0) spans.push_back(text.substr(start, at + 1 - start));
    }
  }
  return spans;
}

std::string checked_pointer(const Spec& spec, std::string pointer) {
  if (!pointer.empty() && !pointer.starts_with('/')) pointer.insert(0, "/");
  try {
    return Json::json_pointer(pointer).to_string();
  } catch (const Json::exception&) {
    throw spec.error(fmt::format("\"{}\" is not a JSON pointer", pointer),
                     {"such as /result/category"});
  }
}

const Json* value_at(const Json& json, const std::string& pointer) {
  try {
    return json.is_discarded() ? nullptr : &json.at(Json::json_pointer(pointer));
  } catch (const Json::exception&) {
    return nullptr;
  }
}

// The members of an object, at any depth, that hold a label or a list of them.
void find_labels(const Json& json, const Task& task, const Json::json_pointer& path,
                 std::vector<std::string>& pointers) {
  const auto is_label = [&](const Json& value) {
    return value.is_primitive() &&
           task.label_answered(value.is_string() ? value.get<std::string>() : dump_json(value)) !=
               nullptr;
  };
  for (const auto& [key, value] : json.items()) {
    if (value.is_object()) {
      find_labels(value, task, path / key, pointers);
    } else if (value.is_array() ? task.takes_sets() && std::ranges::all_of(value, is_label)
                                : is_label(value)) {
      pointers.push_back((path / key).to_string());
    }
  }
}

// The property whose values the schema limits to labels. Empty if there is none.
std::string pointer_in_schema(const Json& schema, const Task& task) {
  for (const auto& [name, property] : member_of(schema, "properties").items()) {
    const Json& values =
        member_of(property.contains("items") ? property["items"] : property, "enum");
    const auto is_label = [&](const Json& value) {
      return value.is_string() && task.label_answered(value.get<std::string>()) != nullptr;
    };
    std::string step = (Json::json_pointer() / name).to_string();
    if (2 * std::ranges::count_if(values, is_label) > std::ssize(values)) return step;
    if (const std::string inner = pointer_in_schema(property, task); !inner.empty())
      return step + inner;
  }
  return "";
}

std::string pointer_to_labels(const OwnFormat& format, const Task& task) {
  Json request = Json::object();
  format.add_anthropic_tools(request);
  const std::string pointer =
      pointer_in_schema(format.has_schema() ? format.named_schema()["schema"]
                                            : member_of(request["tools"][0], "input_schema"),
                        task);
  return pointer.empty() ? "/label" : pointer;
}

}  // namespace

ReplyForm::ReplyForm(const Spec& spec, const Context& context) : context_(context) {
  const bool has_own_format = spec.text("schema") || spec.text("tools");
  const std::string form = spec.text("reply").value_or(has_own_format          ? "json"
                                                       : spec.text("messages") ? "label"
                                                                               : "verdict");
  if (has_own_format && form == "verdict")
    throw spec.error("reply=verdict has a schema of its own",
                     {"leave it out, or give reply=json:POINTER"});
  seeks_label_ = !spec.text("reply") && form != "verdict";
  if (seeks_label_ && has_own_format)
    label_pointer_ = pointer_to_labels(OwnFormat(spec, context.limits), context.task);
  if (form == "label") {
    kind_ = Kind::label;
  } else if (form == "json" || form.starts_with("json:")) {
    kind_ = Kind::json;
    if (form != "json") label_pointer_ = checked_pointer(spec, form.substr(5));
  } else if (form != "verdict") {
    throw spec.error(fmt::format("reply={} is not known", form),
                     {"choose from: verdict, label, json:POINTER"});
  }
  if (const std::optional<std::string> pointer = spec.text("confidence_at")) {
    confidence_pointer_ = checked_pointer(spec, *pointer);
  }
}

Verdict ReplyForm::read_json(const std::string& text) const {
  const std::size_t nesting = context_.limits.nesting;
  if (json_depth(text) > nesting) {
    return failed_verdict("malformed",
                          fmt::format("the reply is nested more than {} deep", nesting));
  }
  Json answer = Json::parse(text, nullptr, false);
  Json unnamed = answer;
  if (answer.is_discarded()) {
    for (const std::string_view span : braced_spans(text)) {
      Json other = object_in(span, context_.limits);
      const Json* label = value_at(other, label_pointer_);
      if (label == nullptr && seeks_label_ && answer.is_discarded()) unnamed = other;
      if (label == nullptr) continue;
      if (!answer.is_discarded() && *value_at(answer, label_pointer_) != *label) {
        return failed_verdict("malformed", "the reply holds several answers");
      }
      answer = std::move(other);
    }
  }
  const Json* label = value_at(answer, label_pointer_);
  if (label == nullptr && seeks_label_ && unnamed.is_object()) {
    std::vector<std::string> pointers;
    find_labels(answer = unnamed, context_.task, Json::json_pointer(), pointers);
    if (pointers.size() != 1)
      return failed_verdict("malformed",
                            "cannot tell where the reply has its label; reply=json:POINTER says");
    label = value_at(answer, pointers.front());
  }
  if (label == nullptr || label->is_null()) {
    return failed_verdict("malformed", answer.is_discarded()
                                           ? "the reply is not the JSON that was asked for"
                                           : fmt::format("the reply has no {}", label_pointer_));
  }
  if (kind_ == Kind::verdict) {
    Verdict verdict = read_verdict(answer, context_.task);
    if (verdict.error || verdict.confidence) return verdict;
    return failed_verdict("malformed", "the reply has no /confidence");
  }
  const Json* confidence = confidence_pointer_ ? value_at(answer, *confidence_pointer_) : nullptr;
  if (confidence_pointer_ && confidence == nullptr) {
    return failed_verdict("malformed", "the reply has no " + *confidence_pointer_);
  }
  return read_verdict(
      {{"label", *label}, {"confidence", confidence != nullptr ? *confidence : Json()}},
      context_.task);
}

Verdict ReplyForm::read(const Reply& reply) const {
  if (reply.stop == Reply::Stop::refusal)
    return failed_verdict("refusal", "the model refused to answer");
  if (reply.stop == Reply::Stop::cut_off) {
    return failed_verdict("cut_off", "the reply was cut off before its end");
  }
  const std::string_view answer = inside_fence(after_thinking(reply.text));
  const bool is_bare = kind_ == Kind::label && (!seeks_label_ || braced_spans(answer).empty());
  return is_bare ? read_verdict({{"label", answer}}, context_.task)
                 : read_json(std::string(answer));
}

std::string ReplyForm::reply_for(std::string_view label) const {
  if (kind_ == Kind::label) return label == empty_set ? "none" : label_words(label);
  Json reply;
  reply[Json::json_pointer(label_pointer_)] = label_json(label);
  return dump_json(reply);
}

std::string ReplyForm::repair_request(const Failure& failure) const {
  std::string request = fmt::format("That cannot be used: {}.", failure.message);
  if (failure.kind == "unknown_label") {
    request += fmt::format(" The labels are: {}.", join_some(context_.task.label_names(), 200));
  }
  if (kind_ == Kind::label)
    return request + (context_.task.takes_sets() ? " Reply again, with the list of labels alone."
                                                 : " Reply again, with the label alone.");
  if (kind_ == Kind::json) return request + " Reply again, briefly, with the JSON alone.";
  return request +
         R"( Reply again, briefly, with one JSON object that has "label", "confidence" (0 to 1),)"
         R"( "citations" and "explanation".)";
}

std::optional<double> ReplyForm::chance_of_label(const Reply& reply,
                                                 const std::string& label) const {
  std::string spelled;
  for (const TokenChance& chance : reply.chances) spelled += chance.token;
  spelled = ascii_lower(spelled);
  // The tokens may start with thinking that no tag closes, so the reply is sought from their end.
  const std::string said = ascii_lower(after_thinking(reply.text));
  const std::size_t found = spelled.rfind(said);
  const std::string_view rest = after_thinking(spelled);
  const std::string_view answer =
      found != spelled.npos ? std::string_view(spelled).substr(found, said.size())
      : reply.has_thought   ? rest.substr(rest.size() - std::min(rest.size(), said.size()))
                            : rest;
  if (answer.empty()) return std::nullopt;
  std::size_t from = answer.data() - spelled.data();
  std::size_t start = std::string::npos;
  std::size_t size = label.size();
  if (kind_ == Kind::label) {
    start = spelled.find(ascii_lower(label), from);
    if (start == std::string::npos) std::tie(start, size) = std::pair(from, answer.size());
  } else {
    // By its place and not its letters, which the model may have escaped or split mid-character.
    const std::string key = "\"" + ascii_lower(split(label_pointer_, '/').back()) + "\"";
    from = spelled.find(key, from);
    if (from == std::string::npos) return std::nullopt;
    start = spelled.find_first_not_of(": \t\r\n\"", from + key.size());
    if (start == std::string::npos) return std::nullopt;
    const char* ends = spelled[start] == '[' && is_label_set(label) ? "]"
                       : spelled[start - 1] == '"'                  ? "\""
                                                                    : ",} \n";
    size = spelled.find_first_of(ends, start) - start + (*ends == ']' ? 1 : 0);
  }
  double logprob = 0;
  std::size_t at = 0;
  for (const TokenChance& chance : reply.chances) {
    if (at + chance.token.size() > start && (at <= start || at - start < size))
      logprob += chance.logprob;
    at += chance.token.size();
  }
  return std::min(1.0, std::exp(logprob));
}

}  // namespace assay
