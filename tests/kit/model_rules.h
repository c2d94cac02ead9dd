#pragma once

#include <string>

#include "support/json/json.h"

namespace assay {

// Which documented rule of a service a request's body breaks, in a message such as the service
// sends with its 400. Empty if none.
std::string claude_complaint(const Json& body);
std::string openai_complaint(const Json& body);
std::string ollama_complaint(const Json& body);

}  // namespace assay
