#include "classifiers/llm/options.h"

#include <fmt/core.h>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::int64_t default_samples = 5;
constexpr double voting_temperature = 0.7;
constexpr std::int64_t thinking_tokens = 4096;

void read_confidence(const Spec& spec, const Provider& provider, LlmOptions& options) {
  const std::string source = spec.choice("confidence", {"stated", "vote", "logprobs"});
  const std::optional<std::int64_t> samples = spec.integer("samples", 2, 1000);
  if (source == "vote") {
    options.confidence = ConfidenceSource::vote;
    options.samples = samples.value_or(default_samples);
  } else if (source == "logprobs") {
    if (!provider.has_logprobs) {
      throw spec.error(
          fmt::format("{} gives no token probabilities for confidence=logprobs", provider.name),
          {"use confidence=vote,samples=5"});
    }
    options.confidence = ConfidenceSource::logprobs;
  }
}

}  // namespace

LlmOptions llm_options(const Spec& spec, const Provider& provider, const Context& context,
                       const ReplyForm& form) {
  if (spec.target.empty()) {
    throw spec.error("the model is missing", {fmt::format("write {}:MODEL", provider.name)});
  }
  const Task& task = context.task;
  const std::string think = ascii_lower(spec.text("think").value_or("false"));
  const bool is_level = think == "low" || think == "medium" || think == "high";
  if (!is_level && !parse_flag(think))
    throw spec.error(fmt::format("think={} is not known", think),
                     {"choose from: true, false, low, medium, high"});
  LlmOptions options{.repair = spec.flag("repair").value_or(!spec.text("messages")),
                     .batch = spec.flag("batch").value_or(false),
                     .context_tokens = spec.integer(spec.text("num_ctx") ? "num_ctx" : "context",
                                                    256, 100'000'000)};
  read_confidence(spec, provider, options);
  ChatSettings& chat = options.chat;
  chat = {.model = spec.target,
          .temperature = spec.number("temperature", 0, 2),
          .top_p = spec.number("top_p", 0, 1),
          .logprobs = options.confidence == ConfidenceSource::logprobs,
          .think = parse_flag(think).value_or(true),
          .effort = is_level ? think : spec.text("effort"),
          .own = OwnFormat(spec, context.limits)};
  if (form.kind() == ReplyForm::Kind::verdict) chat.labels = task.label_names();
  chat.takes_sets = task.takes_sets();
  chat.max_tokens =
      spec.integer("max_tokens", 1, 1'000'000)
          .value_or(chat.think || chat.effort ? thinking_tokens : provider.max_tokens);
  if (!chat.temperature && provider.temperature) {
    chat.temperature = options.samples > 1 ? voting_temperature : *provider.temperature;
  }
  return options;
}

void think_in_levels(const Spec& spec, ChatSettings& settings) {
  if (spec.text("think") && !settings.think)
    throw spec.error("this model cannot stop thinking", {"give think=low, or leave think out"});
  if (!settings.effort) settings.effort = settings.think ? "medium" : "low";
  settings.think = true;
  if (!spec.text("max_tokens")) settings.max_tokens = thinking_tokens;
}

std::optional<IdleSetting> idle_llm_setting(const Spec& spec) {
  if (spec.text("tool_choice") && !spec.text("tools"))
    return IdleSetting{"tool_choice", "tool_choice goes with tools=FILE"};
  if (spec.text("samples") && spec.text("confidence") != "vote")
    return IdleSetting{"samples", "samples goes with confidence=vote"};
  if (spec.text("pick") == "nearest" && spec.text("shots").value_or("0") == "0")
    return IdleSetting{"pick", "pick=nearest goes with shots=N"};
  if (spec.text("confidence_at") &&
      !spec.text("reply")
           .value_or(spec.text("schema") || spec.text("tools") ? "json" : "")
           .starts_with("json"))
    return IdleSetting{"confidence_at", "confidence_at goes with reply=json:POINTER"};
  return std::nullopt;
}

std::vector<std::string> llm_settings(const Provider& provider) {
  std::vector<std::string> keys = service_settings();
  keys.insert(keys.end(),
              {"prompt", "system", "messages", "schema", "tools", "tool_choice", "reply",
               "confidence_at", "shots", "pick", "repair", "confidence", "samples", "temperature",
               "top_p", "max_tokens", "context", "price_in", "price_out"});
  keys.insert(keys.end(), provider.own_settings.begin(), provider.own_settings.end());
  return keys;
}

}  // namespace assay
