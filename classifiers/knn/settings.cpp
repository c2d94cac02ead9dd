#include "classifiers/knn/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "classifiers/embedders/embedder.h"
#include "classifiers/embedders/passages.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Raise it with any change that can alter a verdict.
constexpr std::string_view method_version = "5";

constexpr std::array use_names{"available", "text", "features", "both"};

KnnInputs read_use(const Spec& spec) {
  const std::string name = spec.choice("use", {use_names.begin(), use_names.end()});
  return static_cast<KnnInputs>(std::ranges::find(use_names, name) - use_names.begin());
}

}  // namespace

std::vector<std::string> training_settings() {
  return {"k", "c", "vector", "logs", "lexical", "use", "class_weights", "descriptions", "signs"};
}

Recipe read_recipe(const Spec& spec, const Context& context) {
  const KnnInputs use = read_use(spec);
  const bool reads_text = use != KnnInputs::features;
  const bool lexical_alone = spec.target == "lexical";
  const KnnSettings usual;
  const Recipe recipe{
      .use = use,
      .dense = reads_text && !lexical_alone,
      .lexical = reads_text && spec.flag("lexical").value_or(lexical_alone),
      .descriptions = reads_text && spec.flag("descriptions").value_or(true),
      .signs = reads_text && spec.flag("signs").value_or(true),
      .kind_of_text = kind_of_text(spec, context.task),
      .fitting = {.k = static_cast<std::size_t>(
                      spec.integer("k", 1, searched_neighbours).value_or(usual.k)),
                  .c = spec.number("c", 0.001, 10'000),
                  .vector = spec.flag("vector").value_or(usual.vector),
                  .balanced = spec.choice("class_weights", {"none", "balanced"}) == "balanced",
                  .seed = context.seed,
                  .threads = std::min(context.jobs, available_cores())}};
  if (lexical_alone && spec.flag("lexical") == false) {
    throw spec.error("lexical=false leaves knn:lexical nothing to read",
                     {"write knn for dense embeddings alone"});
  }
  if (context.task.takes_sets() && (!recipe.fitting.vector || recipe.fitting.balanced))
    throw spec.error("vector=false and class_weights= are for a task with one label a case",
                     {"leave them out: each label gets a threshold of its own"});
  return recipe;
}

std::optional<IdleSetting> idle_knn_setting(const Spec& spec) {
  if (spec.text("model")) return std::nullopt;
  if (spec.text("c") && spec.flag("vector") == false)
    return IdleSetting{"c", "c= has no effect with vector=false"};
  const bool reads_text = read_use(spec) != KnnInputs::features;
  for (const std::string key : {"lexical", "descriptions"}) {
    if (!reads_text && spec.flag(key) == true)
      return IdleSetting{key, key + "=true has no effect with use=features"};
  }
  if (reads_text && spec.target != "lexical") return idle_embedder_setting(spec);
  if (spec.text("precision")) return IdleSetting{"precision", "precision= needs a dense embedder"};
  return std::nullopt;
}

Identity identity_of(const Recipe& recipe) {
  const KnnSettings& fitting = recipe.fitting;
  return {{"method", std::string(method_version)},
          {"use", use_names.at(static_cast<std::size_t>(recipe.use))},
          {"lexical", fmt::format("{}", recipe.lexical)},
          {"descriptions", fmt::format("{}", recipe.descriptions)},
          {"signs", fmt::format("{}", recipe.signs)},
          {"k", fmt::format("{}", fitting.k)},
          {"c", fitting.c ? fmt::format("{}", *fitting.c) : "auto"},
          {"vector", fmt::format("{}", fitting.vector)},
          {"class_weights", fitting.balanced ? "balanced" : "none"},
          {"logs", fmt::format("{}", recipe.kind_of_text == Preprocessing::log_excerpt)},
          {"seed", std::to_string(fitting.seed)}};
}

}  // namespace assay
