#include "harness/store/prediction.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "corpus/label_sets.h"
#include "harness/store/prediction_columns.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

// They are most of a line, and a tree of them takes four times as long to write.
void append_probabilities(const Probabilities& probabilities, std::string& line) {
  line.back() = ',';
  line += R"("probabilities":)";
  for (char before = '{'; const auto& [label, chance] : probabilities) {
    line += std::exchange(before, ',');
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    line += std::ranges::all_of(label, is_plain) ? '"' + label + '"' : dump_json(label);
    fmt::format_to(std::back_inserter(line), FMT_COMPILE(":{}"),
                   std::isfinite(chance) ? chance : 0);
  }
  line += "}}";
}

void add_verdict(const Prediction& prediction, Json& line) {
  if (prediction.error) {
    line["error"] = prediction.error->message;
    line["error_kind"] = prediction.error->kind;
  } else {
    line["predicted"] = label_json(prediction.predicted);
  }
  if (!prediction.raw_predicted.empty()) {
    line["raw_predicted"] = label_json(prediction.raw_predicted);
  } else if (prediction.confidence) {
    line["raw_predicted"] = label_json(prediction.predicted);
  }
  if (prediction.confidence) line["confidence"] = *prediction.confidence;
  if (!prediction.citations.empty() || !prediction.dropped_citations.empty()) {
    line["citations"] = prediction.citations;
    line["dropped_citations"] = prediction.dropped_citations;
  }
  if (prediction.evidence_hit) line["evidence_hit"] = *prediction.evidence_hit;
  if (!prediction.explanation.empty()) line["explanation"] = prediction.explanation;
}

void add_case(const Prediction& prediction, Json& line) {
  if (!prediction.group.empty()) line["group"] = prediction.group;
  if (prediction.must_pass) line["must_pass"] = true;
  if (prediction.weight) line["sample_weight"] = *prediction.weight;
  for (const auto& [name, value] : prediction.slices) line[stored_slice_name(name)] = value;
  line["text"] = prediction.text;
  if (prediction.shortened) line["shortened"] = true;
}

}  // namespace

void to_json(Json& json, const Usage& usage) {
  json = {{"requests", usage.requests},
          {"cached_replies", usage.cached_replies},
          {"repairs", usage.repairs},
          {"input_tokens", usage.input_tokens},
          {"output_tokens", usage.output_tokens},
          {"cost_usd", usage.cost_usd},
          {"full_cost_usd", usage.full_cost_usd}};
  if (usage.cache_age_seconds) json["cache_age_seconds"] = *usage.cache_age_seconds;
}

void from_json(const Json& json, Usage& usage) {
  const auto number = [&](const char* key) {
    return member_of(json, key).get<std::optional<double>>();
  };
  usage = {count_in(json, "requests"),      count_in(json, "cached_replies"),
           count_in(json, "repairs"),       count_in(json, "input_tokens"),
           count_in(json, "output_tokens"), number("cost_usd"),
           number("full_cost_usd"),         number("cache_age_seconds")};
}

void to_json(Json& json, const Neighbour& neighbour) {
  json = {{"id", neighbour.id},
          {"label", label_json(neighbour.label)},
          {"similarity", neighbour.similarity}};
}

std::string prediction_line(const Prediction& prediction) {
  Json line = Json::object();
  if (!prediction.id.empty()) line["id"] = prediction.id;
  if (prediction.repeat) line["repeat"] = *prediction.repeat;
  line["label"] = label_json(prediction.label);
  add_verdict(prediction, line);
  add_case(prediction, line);
  if (!prediction.raw_reply.empty()) line["raw_reply"] = prediction.raw_reply;
  if (!prediction.repaired.empty()) line["repaired"] = prediction.repaired;
  if (!prediction.neighbours.empty()) line["neighbours"] = prediction.neighbours;
  if (prediction.usage) line["usage"] = *prediction.usage;
  if (prediction.seconds) line["seconds"] = *prediction.seconds;
  for (const auto& [name, answer] : prediction.perturbed)
    line["perturbed_answers"][name] = label_json(answer);
  std::string text = dump_json(line);
  if (!prediction.probabilities.empty()) append_probabilities(prediction.probabilities, text);
  return text + "\n";
}

}  // namespace assay
