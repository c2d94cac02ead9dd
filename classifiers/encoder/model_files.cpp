#include "classifiers/encoder/model_files.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/io/byte_source.h"

namespace assay {

Path ModelFiles::path(const std::string& file) const {
  if (has(file)) return folder / file;
  if (file == "model.safetensors" && has("model.safetensors.index.json")) {
    throw Error(fmt::format("{} has its weights in shards", name),
                {"save them as one file: model.save_pretrained(FOLDER, max_shard_size=\"50GB\")"});
  }
  throw Error(fmt::format("{} has no {}", name, file),
              {"transformers writes config.json and model.safetensors with "
               "model.save_pretrained(FOLDER), also for a model that came as pytorch_model.bin"});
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
      "for a classifier, copy transformers_model.py from assay's examples/python, and give -c "
      "'exec:python3 transformers_model.py MODEL'",
      "for an embedder, serve it and use knn:ollama:MODEL or knn:openai:MODEL"};
}

bool flag_in(const Json& object, const char* key, bool otherwise) {
  const Json& value = member_of(object, key);
  return value.is_boolean() ? value.get<bool>() : otherwise;
}

}  // namespace assay
