#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/registry.h"
#include "support/numerics/vectors.h"

namespace assay {

// Turns texts into vectors of unit length.
class Embedder {
 public:
  virtual ~Embedder() = default;

  // Equal for embedders that give the same vectors, wherever their files lie. Cached vectors and
  // trained models are keyed by it.
  virtual std::string identity() const = 0;

  // A row a text. A text past the model's length is read in windows, and none of it is left out.
  virtual Vectors embed(std::span<const std::string_view> texts) = 0;

  // False for a hosted model, which may charge, and may change under its name.
  virtual bool is_local() const { return true; }

  // What its server was asked since the last call.
  virtual Usage take_usage() { return {}; }

  // Dollars for that many tokens, if the price is known.
  virtual std::optional<double> cost_of(double /*tokens*/) const { return 0; }

  // In a dry run, in place of `embed`: adds to its usage what that would take.
  virtual void foresee(std::span<const std::string_view> /*texts*/) {}
};

// The embedder that a SPEC's target names: nothing (all-MiniLM-L6-v2), a folder, a hub name,
// ollama:MODEL or openai:MODEL. It downloads what it needs, and embeds no text twice. A model
// that cannot be downloaded is Unavailable.
std::unique_ptr<Embedder> make_embedder(const Spec& spec, const Context& context);

// The SPEC keys that embedders read.
std::vector<std::string> embedder_settings();

// One of those that the SPEC's embedder does not read.
std::optional<IdleSetting> idle_embedder_setting(const Spec& spec);

}  // namespace assay
