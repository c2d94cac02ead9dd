#include "classifiers/llm/reply_form.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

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

}  // namespace

ReplyForm::ReplyForm(const Spec& spec, const Context& context) : context_(context) {
  const std::string form = spec.text("reply").value_or("verdict");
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
  if (answer.is_discarded()) {
    for (const std::string_view span : braced_spans(text)) {
      Json other = object_in(span, context_.limits);
      const Json* label = value_at(other, label_pointer_);
      if (label == nullptr) continue;
      if (!answer.is_discarded() && *value_at(answer, label_pointer_) != *label) {
        return failed_verdict("malformed", "the reply holds several answers");
      }
      answer = std::move(other);
    }
  }
  const Json* label = value_at(answer, label_pointer_);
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
  return kind_ == Kind::label ? read_verdict({{"label", answer}}, context_.task)
                              : read_json(std::string(answer));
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
  const std::string_view answer = after_thinking(spelled);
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
