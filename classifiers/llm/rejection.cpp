#include "classifiers/llm/rejection.h"

#include <algorithm>
#include <array>

#include "classifiers/remote/phrases.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct DroppedSetting {
  std::string_view name;
  std::string_view named_by;  // Phrases, split by "|".
  std::string_view words;
};

constexpr std::string_view format_phrases = "schema|format|grammar|structured|output_config|json";

// The most specific first: a complaint about `output_config.effort` is not about the format.
constexpr std::array dropped_settings_known{
    DroppedSetting{"temperature", "temperature", "temperature"},
    DroppedSetting{"top_p", "top_p", "top_p"},
    DroppedSetting{"seed", "seed", "seed"},
    DroppedSetting{"effort", "effort", "effort"},
    DroppedSetting{"think", "think", "think"},
    DroppedSetting{"max_tokens", "max_completion_tokens",
                   "max_tokens (it wants max_completion_tokens)"},
    DroppedSetting{"cache_control", "cache_control", "prompt caching"},
    DroppedSetting{"schema", format_phrases, "the JSON schema"},
    DroppedSetting{"json_mode", format_phrases, "JSON mode"},
};

}  // namespace

bool says_prompt_is_too_long(const std::string& complaint) {
  return mentions(complaint,
                  "context length|context_length|context size|context_size|context window|"
                  "context limit|prompt is too long|prompt too long|input is too long|"
                  "too many tokens|maximum model length|request_too_large|request too large");
}

bool says_model_is_unknown(const std::string& complaint) {
  return mentions(complaint, "model") &&
         mentions(
             complaint,
             "not found|not_found|does not exist|unknown model|invalid model|not a valid model");
}

bool says_content_is_refused(const std::string& complaint) {
  return mentions(complaint,
                  "content_filter|content filter|content management policy|usage policy|flagged");
}

bool says_schema_is_unusable(const std::string& complaint) {
  return mentions(complaint, "schema|grammar|response_format");
}

std::optional<std::string> next_dropped_setting(
    const std::string& complaint, bool guess,
    const std::function<bool(const std::string&)>& matters) {
  for (const bool guessing : {false, guess}) {
    for (const DroppedSetting& dropped_setting : dropped_settings_known) {
      const bool named = guessing ? dropped_setting.named_by == format_phrases
                                  : mentions(complaint, dropped_setting.named_by);
      if (named && matters(std::string(dropped_setting.name)))
        return std::string(dropped_setting.name);
    }
  }
  return std::nullopt;
}

std::string describe_dropped_settings(const DroppedSettings& dropped_settings) {
  std::vector<std::string> words;
  for (const DroppedSetting& dropped_setting : dropped_settings_known) {
    if (dropped_settings.contains(std::string(dropped_setting.name)))
      words.emplace_back(dropped_setting.words);
  }
  return join(words, " and ");
}

}  // namespace assay
