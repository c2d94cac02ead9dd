#include "classifiers/encoder/config.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/io/byte_source.h"
#include "support/json/json.h"
#include "support/numerics/kernels/kernels.h"

namespace assay {
namespace {

constexpr const char* config_mend = "restore the config.json that came with the model";

// A setting that is absent has BERT's value.
void require(const Json& config, const char* key, const Json& wanted, const Place& place) {
  const Json& value = member_of(config, key);
  if (value.is_null() || value == wanted) return;
  throw Error(place,
              fmt::format("{} is {}, and assay itself runs only BERT models with {}", key,
                          dump_json(value), dump_json(wanted)),
              {"serve this model, and use knn:ollama:MODEL or knn:openai:MODEL",
               "or choose a BERT model, such as sentence-transformers/all-MiniLM-L12-v2"});
}

}  // namespace

BertConfig read_bert_config(const Path& path) {
  const Place place{path.string()};
  const Json config = parse_json(read_text(path), {path.string(), 1});
  require(config, "model_type", "bert", place);
  require(config, "hidden_act", "gelu", place);
  require(config, "position_embedding_type", "absolute", place);
  require(config, "is_decoder", false, place);

  const auto count = [&](const char* key, std::size_t most) {
    const Json& value = member_of(config, key);
    if (value.is_number_unsigned() && value >= 1 && value <= most) return value.get<std::size_t>();
    throw Error(place, fmt::format("{} must be a whole number from 1 to {}", key, most),
                {config_mend});
  };
  const auto has = [&](const char* key) { return !member_of(config, key).is_null(); };
  BertConfig read{.layers = count("num_hidden_layers", 1024),
                  .width = count("hidden_size", max_fixed_depth),
                  .heads = count("num_attention_heads", max_fixed_depth),
                  .feed_forward_width = count("intermediate_size", max_fixed_depth),
                  .vocabulary_size = count("vocab_size", 1 << 24),
                  .positions = count("max_position_embeddings", 1 << 20),
                  .token_types = has("type_vocab_size") ? count("type_vocab_size", 1024) : 2,
                  .epsilon = 1e-12F};
  if (read.width % read.heads != 0) {
    throw Error(place, "hidden_size must be a multiple of num_attention_heads", {config_mend});
  }
  if (has("layer_norm_eps")) {
    const Json& epsilon = member_of(config, "layer_norm_eps");
    if (!epsilon.is_number() || epsilon < 0 || epsilon > 1) {
      throw Error(place, "layer_norm_eps must be a number from 0 to 1", {config_mend});
    }
    read.epsilon = epsilon.get<float>();
  }
  return read;
}

}  // namespace assay
