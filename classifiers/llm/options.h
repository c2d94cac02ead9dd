#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/llm/provider.h"
#include "classifiers/llm/reply_form.h"
#include "classifiers/registry.h"

namespace assay {

enum class ConfidenceSource { stated, vote, logprobs };

// What a SPEC says of how a language model is asked.
struct LlmOptions {
  ConfidenceSource confidence = ConfidenceSource::stated;
  std::size_t samples = 1;
  bool repair = true;
  bool batch = false;
  std::optional<std::int64_t> context_tokens;
  ChatSettings chat;
};

LlmOptions llm_options(const Spec& spec, const Provider& provider, const Context& context,
                       const ReplyForm& form);

// For a model that cannot stop thinking, and takes only a level of it.
void think_in_levels(const Spec& spec, ChatSettings& settings);

std::optional<IdleSetting> idle_llm_setting(const Spec& spec);

// Every key that a SPEC of this provider may have.
std::vector<std::string> llm_settings(const Provider& provider);

}  // namespace assay
