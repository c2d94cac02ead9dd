#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classifiers/embedders/lexical_views.h"
#include "classifiers/knn/model.h"
#include "classifiers/registry.h"

namespace assay {

// What of a case is learnt from. `available` is the text, and the features if there are any.
enum class KnnInputs : std::uint8_t { available, text, features, both };

// What a knn SPEC asks of training.
struct Recipe {
  KnnInputs use = KnnInputs::available;
  bool dense = false;
  bool lexical = false;
  bool descriptions = false;
  bool signs = false;
  Preprocessing kind_of_text = Preprocessing::none;
  KnnSettings fitting;
};

std::vector<std::string> training_settings();

Recipe read_recipe(const Spec& spec, const Context& context);

std::optional<IdleSetting> idle_knn_setting(const Spec& spec);

Identity identity_of(const Recipe& recipe);

}  // namespace assay
