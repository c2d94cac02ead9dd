#pragma once

#include <functional>
#include <optional>
#include <string>

#include "classifiers/llm/chat.h"

namespace assay {

// Servers say why they rejected a request only in words, so these read the words.

bool says_prompt_is_too_long(const std::string& complaint);
bool says_model_is_unknown(const std::string& complaint);
bool says_content_is_refused(const std::string& complaint);

bool says_schema_is_unusable(const std::string& complaint);

// The next thing to leave out: what the complaint names, else, with `guess`, the output format.
// `matters` tells whether leaving something out would change the request.
std::optional<std::string> next_dropped_setting(
    const std::string& complaint, bool guess,
    const std::function<bool(const std::string&)>& matters);

// "the JSON schema, and ...", for a notice.
std::string describe_dropped_settings(const DroppedSettings& dropped_settings);

}  // namespace assay
