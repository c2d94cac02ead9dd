#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classifiers/encoder/model_files.h"

namespace assay {

// What a tokeniser's files hold, in the terms of tokenizer.json.
struct TokeniserFiles {
  const ModelFiles& files;
  Path file;    // That of the pieces.
  Json config;  // tokenizer_config.json
  Json steps;   // tokenizer.json but for these lists, which are too long for a `Json`:
  std::vector<std::string> pieces;
  std::vector<double> scores;
  std::vector<std::pair<std::string, std::string>> merges;

  const Json& model() const { return member_of(steps, "model"); }

  // The normalisers or pre-tokenisers in turn, be they one, a Sequence or none.
  std::vector<Json> steps_of(const char* stage) const;

  void set_piece(std::uint64_t id, std::string_view text);

  Error damaged(std::string_view reason) const;
  Error unknown_step(const Json& step) const;
};

// From tokenizer.json, else vocab.txt, else vocab.json and merges.txt. The model has a "type".
TokeniserFiles read_tokeniser_files(const ModelFiles& files);

}  // namespace assay
