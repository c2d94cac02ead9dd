#include "classifiers/embedders/embedder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "classifiers/embedders/cached.h"
#include "classifiers/embedders/model_source.h"
#include "classifiers/embedders/sentence_model.h"
#include "classifiers/embedders/served.h"
#include "classifiers/remote/endpoint.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Enough to keep every core or connection busy, and little to lose.
constexpr std::size_t step_bytes_a_core = std::size_t{32} << 10;
constexpr std::size_t served_step_bytes = std::size_t{256} << 10;

// Stands in, in a dry run, for a model that a real run would download.
class Undownloaded final : public Embedder {
 public:
  explicit Undownloaded(std::string name) : name_(std::move(name)) {}
  std::string identity() const override { return name_; }
  Vectors embed(std::span<const std::string_view> /*texts*/) override {
    throw Error(fmt::format("a dry run does not download {}", name_));
  }

 private:
  std::string name_;
};

bool is_served(const Spec& spec) {
  const std::string server = spec.target.substr(0, spec.target.find(':'));
  return server == "ollama" || server == "openai";
}

std::unique_ptr<Embedder> in_process(const Spec& spec, const Context& context) {
  std::unique_ptr<Embedder> embedder = std::make_unique<Undownloaded>(model_name(spec));
  open_model(spec, context, [&](const ModelFiles& files, const auto& options, auto& digests) {
    embedder = load_sentence_model(files, options, spec.text("prefix"), digests);
  });
  return embedder;
}

}  // namespace

std::unique_ptr<Embedder> make_embedder(const Spec& spec, const Context& context) {
  if (!is_served(spec)) {
    return with_cache(in_process(spec, context), step_bytes_a_core * available_cores(), context,
                      model_name(spec));
  }
  const std::string server = spec.target.substr(0, spec.target.find(':'));
  const std::string model = spec.target.substr(std::min(server.size() + 1, spec.target.size()));
  if (model.empty())
    throw spec.error(fmt::format("name the model, as in {}:{}:MODEL", spec.kind, server));
  const auto served = server == "ollama" ? ollama_embedder : openai_embedder;
  return with_cache(served(model, spec, context), served_step_bytes, context, spec.target);
}

std::optional<IdleSetting> idle_embedder_setting(const Spec& spec) {
  constexpr std::array for_servers{"batch",   "url", "key_env", "headers",
                                   "retries", "rpm", "price_in"};
  const std::vector<std::string> known = embedder_settings();
  for (const auto& [key, value] : spec.settings) {
    const std::string setting = key.substr(0, key.find('.'));
    if (spec.target == "lexical" && std::ranges::count(known, setting) > 0)
      return IdleSetting{key, key + "= needs a dense embedder"};
    if (is_served(spec) && key == "precision")
      return IdleSetting{key, "precision= is for models that run inside assay"};
    if (!is_served(spec) && std::ranges::count(for_servers, setting) > 0) {
      return IdleSetting{
          key, fmt::format("{0}= is for {1}:ollama:MODEL and {1}:openai:MODEL", key, spec.kind)};
    }
  }
  return std::nullopt;
}

std::vector<std::string> embedder_settings() {
  std::vector<std::string> keys = service_settings();
  keys.insert(keys.end(), {"prefix", "window", "precision", "batch", "price_in"});
  return keys;
}

}  // namespace assay
