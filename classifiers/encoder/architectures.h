#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "classifiers/encoder/dense_layer.h"

namespace assay {

// The keys of config.json.
struct ConfigKeys {
  const char* layers;
  const char* width;
  const char* heads;
  const char* feed_forward_width;
  const char* activation;
};

// The tensors of layer N, whose names start with `stack`, N and a full stop.
struct LayerNames {
  const char* stack;
  std::array<const char*, 3> query_key_value;
  const char* attention_output;
  const char* attention_norm;
  const char* expand;
  const char* contract;
  const char* output_norm;
};

// A sequence classifier reads the first token, through two layers.
struct HeadNames {
  const char* hidden;
  Activation activation;
  const char* output;
};

enum class Positions : std::uint8_t {
  from_zero,
  after_padding,  // They start after the padding token's id, and that token takes none.
  with_distances  // The same, and attention has a bias for each distance.
};

inline constexpr std::size_t distance_buckets = 32;

// What tells the members of the BERT family apart. They share one forward pass.
struct Architecture {
  std::string_view model_type;
  const char* prefix;  // Of the encoder's tensors, in a model that was saved with a head.
  ConfigKeys keys;
  LayerNames layer;
  HeadNames head;
  Positions positions = Positions::from_zero;
  bool has_token_types = true;
};

inline constexpr ConfigKeys bert_keys{"num_hidden_layers", "hidden_size", "num_attention_heads",
                                      "intermediate_size", "hidden_act"};
inline constexpr LayerNames bert_layer{
    "encoder.layer.",
    {"attention.self.query", "attention.self.key", "attention.self.value"},
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm"};
inline constexpr HeadNames roberta_head{"classifier.dense", Activation::tanh,
                                        "classifier.out_proj"};

inline constexpr auto architectures = std::to_array<Architecture>({
    {.model_type = "bert",
     .prefix = "bert.",
     .keys = bert_keys,
     .layer = bert_layer,
     .head = {"bert.pooler.dense", Activation::tanh, "classifier"}},
    {.model_type = "distilbert",
     .prefix = "distilbert.",
     .keys = {"n_layers", "dim", "n_heads", "hidden_dim", "activation"},
     .layer = {"transformer.layer.",
               {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
               "attention.out_lin",
               "sa_layer_norm",
               "ffn.lin1",
               "ffn.lin2",
               "output_layer_norm"},
     .head = {"pre_classifier", Activation::relu, "classifier"},
     .has_token_types = false},
    {.model_type = "roberta",
     .prefix = "roberta.",
     .keys = bert_keys,
     .layer = bert_layer,
     .head = roberta_head,
     .positions = Positions::after_padding},
    {.model_type = "xlm-roberta",
     .prefix = "roberta.",
     .keys = bert_keys,
     .layer = bert_layer,
     .head = roberta_head,
     .positions = Positions::after_padding},
    {.model_type = "mpnet",
     .prefix = "mpnet.",
     .keys = bert_keys,
     .layer = {"encoder.layer.",
               {"attention.attn.q", "attention.attn.k", "attention.attn.v"},
               "attention.attn.o",
               "attention.LayerNorm",
               "intermediate.dense",
               "output.dense",
               "output.LayerNorm"},
     .head = roberta_head,
     .positions = Positions::with_distances,
     .has_token_types = false},
});

}  // namespace assay
