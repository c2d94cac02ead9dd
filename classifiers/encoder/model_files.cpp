#include "classifiers/encoder/model_files.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/io/byte_source.h"

namespace assay {

Path ModelFiles::path(const std::string& file) const {
  if (has(file)) return folder / file;
  std::vector<std::string> hints = ways_to_run_any_model();
  hints.insert(hints.begin(),
               "it needs config.json, model.safetensors and tokenizer.json, which transformers "
               "writes with model.save_pretrained(FOLDER) and tokenizer.save_pretrained(FOLDER)");
  throw Error(fmt::format("{} has no {}", name, file), std::move(hints));
}

Json ModelFiles::json(const std::string& file) const {
  if (!has(file)) return {};
  return parse_json(read_text(folder / file), {(folder / file).string(), 1});
}

Error ModelFiles::unsupported(const std::string& reason) const {
  return Error(fmt::format("cannot run {}: {}", name, reason), ways_to_run_any_model());
}

std::vector<std::string> ways_to_run_any_model() {
  return {
      "run any classifier through transformers: -c 'exec:python3 "
      "examples/python/transformers_model.py MODEL' (docs/classifiers.md)",
      "serve any embedder, and use knn:ollama:MODEL or knn:openai:MODEL"};
}

bool flag_in(const Json& object, const char* key, bool otherwise) {
  const Json& value = member_of(object, key);
  return value.is_boolean() ? value.get<bool>() : otherwise;
}

}  // namespace assay
