#include "classifiers/encoder/config.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "classifiers/encoder/model_files.h"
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
              fmt::format("{} is {}, and assay itself runs only models with {}", key,
                          dump_json(value), dump_json(wanted)),
              ways_to_run_any_model());
}

const Architecture& architecture_of(const Json& config, const Place& place) {
  const Json& type = member_of(config, "model_type");
  std::vector<std::string_view> known;
  for (const Architecture& architecture : architectures) {
    if (type.is_null() || type == architecture.model_type) return architecture;
    known.push_back(architecture.model_type);
  }
  throw Error(place,
              fmt::format("model_type is {}, and assay itself runs only {}", dump_json(type),
                          fmt::join(known, ", ")),
              ways_to_run_any_model());
}

}  // namespace

std::string EncoderConfig::settings() const {
  const std::string shared = fmt::format("{} {} {}", layers, heads, epsilon);
  return first_position == 0 ? shared : fmt::format("{} {}", shared, first_position);
}

EncoderConfig read_encoder_config(const Path& path) {
  const Place place{path.string()};
  const Json config = parse_json(read_text(path), {path.string(), 1});
  const Architecture& architecture = architecture_of(config, place);
  const ConfigKeys& keys = architecture.keys;
  require(config, keys.activation, "gelu", place);
  require(config, "position_embedding_type", "absolute", place);
  require(config, "is_decoder", false, place);
  require(config, "relative_attention_num_buckets", distance_buckets, place);

  const auto count = [&](const char* key, std::size_t most, std::size_t least = 1) {
    const Json& value = member_of(config, key);
    if (value.is_number_unsigned() && value >= least && value <= most) {
      return value.get<std::size_t>();
    }
    throw Error(place, fmt::format("{} must be a whole number from {} to {}", key, least, most),
                {config_mend});
  };
  const auto has = [&](const char* key) { return !member_of(config, key).is_null(); };
  EncoderConfig read{.architecture = &architecture,
                     .layers = count(keys.layers, 1024),
                     .width = count(keys.width, max_fixed_depth),
                     .heads = count(keys.heads, max_fixed_depth),
                     .feed_forward_width = count(keys.feed_forward_width, max_fixed_depth),
                     .vocabulary_size = count("vocab_size", 1 << 24),
                     .positions = count("max_position_embeddings", 1 << 20, 3),
                     .epsilon = 1e-12F};
  if (architecture.has_token_types) {
    read.token_types = has("type_vocab_size") ? count("type_vocab_size", 1024) : 2;
  }
  if (architecture.positions != Positions::from_zero) {
    // MPNet's own code takes 1, whatever its config says.
    const bool is_stated =
        architecture.positions == Positions::after_padding && has("pad_token_id");
    read.first_position = 1 + (is_stated ? count("pad_token_id", read.positions - 2, 0) : 1);
  }
  if (read.width % read.heads != 0) {
    throw Error(place, fmt::format("{} must be a multiple of {}", keys.width, keys.heads),
                {config_mend});
  }
  // DistilBERT's own code takes the usual value, whatever its config says.
  if (has("layer_norm_eps") && architecture.model_type != "distilbert") {
    const Json& epsilon = member_of(config, "layer_norm_eps");
    if (!epsilon.is_number() || epsilon < 0 || epsilon > 1) {
      throw Error(place, "layer_norm_eps must be a number from 0 to 1", {config_mend});
    }
    read.epsilon = epsilon.get<float>();
  }
  return read;
}

}  // namespace assay
