#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "classifiers/remote/service.h"

namespace assay {

struct OllamaModel {
  std::string digest;  // Empty if the server does not list it.
  std::optional<std::int64_t> context_tokens;
  std::string architecture;
};

// Refuses a model that the server lacks.
OllamaModel look_up_ollama_model(Service& service, const std::string& model);

std::string ollama_pull_hint(const std::string& model);

}  // namespace assay
