#include "classifiers/verdict_json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "corpus/formats/label_cells.h"
#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

std::optional<double> chance_in(const Json& value) {
  const std::optional<double> number = parse_number(text_of(value));
  constexpr double rounding = 1e-6;  // A sum of single-precision floats can pass 1 by this much.
  if (!number || *number < 0 || *number > 1 + rounding) return std::nullopt;
  return std::min(*number, 1.0);
}

Failure unknown_label(std::string_view answer) {
  return {"unknown_label",
          fmt::format("\"{}\" is not one of the task's labels", utf8_prefix(answer, 100))};
}

// A list, or labels on lines or between commas.
std::vector<std::string> answers_in_text(std::string text, const Task& task) {
  if (task.label_answered(text) != nullptr) return {text};
  if (const auto listed = listed_in(trim(text))) return *listed;
  if (fold_case(without_marks(text)) == "none") return {};
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == ';' || c == '|'; }, ',');
  return parts_of(text, ",");
}

std::optional<Failure> read_set(const Json& value, const Task& task, Verdict& verdict) {
  if (value.is_object() || text_of(value).empty())
    return Failure{"malformed", "\"label\" must be a list of labels, or [] for none"};
  std::vector<std::string> labels =
      value.is_array() ? std::vector<std::string>() : answers_in_text(text_of(value), task);
  for (const Json& item : value.is_array() ? value : Json()) labels.push_back(text_of(item));
  for (std::string& answer : labels) {
    const Label* label = task.label_answered(answer);
    if (label == nullptr) return unknown_label(answer);
    answer = label->name;
  }
  verdict.label = label_set(std::move(labels));
  return std::nullopt;
}

std::optional<Failure> read_label(const Json& value, const Task& task, Verdict& verdict) {
  if (value.is_null()) return std::nullopt;
  if (task.takes_sets()) return read_set(value, task, verdict);
  if (value.is_structured()) return Failure{"malformed", "\"label\" must be one label"};
  const Label* label = task.label_answered(text_of(value));
  if (label == nullptr) return unknown_label(text_of(value));
  verdict.label = label->name;
  return std::nullopt;
}

std::optional<Failure> read_confidence(const Json& value, Verdict& verdict) {
  if (value.is_null()) return std::nullopt;
  verdict.confidence = chance_in(value);
  if (verdict.confidence) return std::nullopt;
  return Failure{"bad_confidence",
                 fmt::format("\"confidence\" must be a number from 0 to 1, not {}",
                             utf8_prefix(dump_json(value), 100))};
}

std::optional<Failure> read_probabilities(const Json& value, const Task& task, Verdict& verdict) {
  if (value.is_null()) return std::nullopt;
  Failure malformed{"malformed", "\"probabilities\" must map labels to numbers from 0 to 1"};
  if (!value.is_object()) return malformed;
  for (const auto& [name, number] : value.items()) {
    const std::optional<double> chance = chance_in(number);
    if (!chance) return malformed;
    const Label* label = task.label_answered(name);
    verdict.probabilities.emplace_back(label != nullptr ? label->name : name, *chance);
  }
  return std::nullopt;
}

std::optional<Failure> read_citations(const Json& value, Verdict& verdict) {
  // The library iterates over a single value as a list of one, and over null as an empty list.
  for (const Json& quote : value) {
    if (!quote.is_string()) return Failure{"malformed", "\"citations\" must be a list of quotes"};
    verdict.citations.push_back(quote.get<std::string>());
  }
  return std::nullopt;
}

}  // namespace

Json query_json(const Query& query) {
  Json json{{"id", query.id}, {"text", query.text}};
  if (query.texts != nullptr) {
    for (const auto& [name, text] : *query.texts) json["texts"][name] = text;
  }
  if (query.features != nullptr) json["features"] = *query.features;
  if (query.slices != nullptr) json["slices"] = *query.slices;
  return json;
}

Verdict read_verdict(const Json& reply, const Task& task) {
  if (!reply.is_object()) return failed_verdict("malformed", "the reply is not a JSON object");
  if (const Json& error = member_of(reply, "error");
      !error.is_null() && member_of(reply, "label").is_null()) {
    return failed_verdict("reported", text_of(error));
  }
  const char* key = reply.contains("labels") && !reply.contains("label") ? "labels" : "label";
  if (!reply.contains(key)) return failed_verdict("malformed", "the reply has no \"label\"");

  Verdict verdict;
  std::optional<Failure> fault = read_label(reply[key], task, verdict);
  if (!fault) fault = read_confidence(member_of(reply, "confidence"), verdict);
  if (!fault) fault = read_probabilities(member_of(reply, "probabilities"), task, verdict);
  if (!fault) fault = read_citations(member_of(reply, "citations"), verdict);
  if (fault) return {.error = fault};
  if (const Json& explanation = member_of(reply, "explanation"); !explanation.is_null()) {
    verdict.explanation = text_of(explanation);
  }
  return verdict;
}

}  // namespace assay
