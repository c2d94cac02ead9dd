#include "classifiers/encoder/model_files.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/io/byte_source.h"

namespace assay {

Path ModelFiles::path(const std::string& file) const {
  if (has(file)) return folder / file;
  throw Error(fmt::format("{} has no {}", name, file),
              {"a model needs config.json, model.safetensors, and tokenizer.json or vocab.txt",
               "serve any other with knn:ollama:MODEL or knn:openai:MODEL"});
}

Json ModelFiles::json(const std::string& file) const {
  if (!has(file)) return {};
  return parse_json(read_text(folder / file), {(folder / file).string(), 1});
}

Error ModelFiles::unsupported(const std::string& reason) const {
  return Error(fmt::format("cannot run {}: {}", name, reason),
               {"assay itself runs BERT sentence models, such as all-MiniLM-L12-v2",
                "serve any other with knn:ollama:MODEL or knn:openai:MODEL"});
}

bool flag_in(const Json& object, const char* key, bool otherwise) {
  const Json& value = member_of(object, key);
  return value.is_boolean() ? value.get<bool>() : otherwise;
}

}  // namespace assay
