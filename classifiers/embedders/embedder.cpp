#include "classifiers/embedders/embedder.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/cached.h"
#include "classifiers/embedders/hub.h"
#include "classifiers/embedders/sentence_model.h"
#include "classifiers/embedders/served.h"
#include "classifiers/remote/endpoint.h"
#include "support/io/environment.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::string_view default_model = "sentence-transformers/all-MiniLM-L6-v2";
constexpr std::string_view default_weights =
    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db";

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

void refuse_settings(const Spec& spec, const std::vector<std::string>& keys) {
  for (const auto& [key, value] : spec.settings) {
    if (std::ranges::count(keys, key.substr(0, key.find('.'))) == 0) continue;
    throw spec.error(fmt::format("{}= is for knn:ollama:MODEL and knn:openai:MODEL", key));
  }
}

std::optional<Path> folder_named(const Spec& spec) {
  if (spec.target.empty()) return std::nullopt;
  // A shell does not expand the tilde after "knn:".
  Path path = spec.target.starts_with("~/")
                  ? Path(environment("HOME").value_or("~")) / spec.target.substr(2)
                  : spec.folder / spec.target;
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) return path;
  if (!std::filesystem::exists(path, absent)) return std::nullopt;
  throw spec.error(fmt::format("{} is a file, not a model's folder", path.string()),
                   {"name the folder that holds config.json and model.safetensors",
                    "a file from `assay train` is given as knn,model=FILE"});
}

HubName hub_name_of(const Spec& spec) {
  std::string name = spec.target.empty() ? std::string(default_model) : spec.target;
  // Names without an owner have a hyphen, which keeps a slip such as knn:lexcal off the network.
  if (name.find('/') == std::string::npos && name.find('-') != std::string::npos) {
    name.insert(0, name.starts_with("e5-") ? "intfloat/" : "sentence-transformers/");
  }
  if (std::optional<HubName> parsed = parse_hub_name(name)) return std::move(*parsed);
  throw spec.error(fmt::format("there is no folder {}", (spec.folder / spec.target).string()),
                   {"after knn: comes lexical, a model's folder, OWNER/NAME on the Hugging Face "
                    "hub, ollama:MODEL or openai:MODEL"});
}

std::string name_in_cache(const Spec& spec) {
  return folder_named(spec) ? spec.target : hub_name_of(spec).repository;
}

std::unique_ptr<Embedder> from_the_hub(const Spec& spec, const SentenceOptions& options,
                                       FileDigests& digests, const Context& context) {
  const HubName name = hub_name_of(spec);
  std::map<std::string, std::string> pins;
  if (name.repository == default_model && name.revision == "main") {
    pins["model.safetensors"] = default_weights;
  }
  try {
    HubModel model(name, pins, digests, context);
    const ModelFiles files{name.repository, model.folder(),
                           [&](const std::string& file) { return model.provide(file); }};
    return load_sentence_model(files, options, digests);
  } catch (const Unavailable& lack) {
    if (context.dry_run) return std::make_unique<Undownloaded>(name.repository);
    std::vector<std::string> hints = lack.hints();
    if (!spec.target.empty()) hints.push_back(fmt::format("nor is {} a folder here", spec.target));
    hints.push_back(
        fmt::format("on a machine with a network, run `hf download {} --local-dir "
                    "FOLDER`; then give that folder here with -c knn:FOLDER",
                    name.repository));
    hints.emplace_back(
        "or set HF_ENDPOINT to a mirror, or use -c knn:lexical, which needs no model");
    throw Unavailable(spec.error(lack.what(), std::move(hints)));
  }
}

std::unique_ptr<Embedder> in_process(const Spec& spec, const Context& context) {
  refuse_settings(spec, {"batch", "url", "key_env", "headers", "retries", "rpm", "price_in"});
  const SentenceOptions options{
      .prefix = spec.text("prefix"),
      .window = spec.integer("window", 3, 1'000'000),
      .precision = spec.choice("precision", {"16", "8"}) == "8" ? Precision::eight_bits
                                                                : Precision::sixteen_bits,
      .threads = std::min<std::size_t>(spec.integer("jobs", 1, 4096).value_or(context.jobs),
                                       available_cores())};
  FileDigests digests(context.cache_folder / "digests.sqlite", context.notify);
  const std::optional<Path> folder = folder_named(spec);
  if (!folder) return from_the_hub(spec, options, digests, context);
  std::string name = folder->string();
  while (name.size() > 1 && name.ends_with('/')) name.pop_back();
  const auto has = [&](const std::string& file) {
    std::error_code absent;
    return std::filesystem::is_regular_file(*folder / file, absent);
  };
  return load_sentence_model({name, *folder, has}, options, digests);
}

}  // namespace

std::unique_ptr<Embedder> make_embedder(const Spec& spec, const Context& context) {
  const std::string server = spec.target.substr(0, spec.target.find(':'));
  if (server != "ollama" && server != "openai") {
    return with_cache(in_process(spec, context), step_bytes_a_core * available_cores(), context,
                      name_in_cache(spec));
  }
  const std::string model = spec.target.substr(std::min(server.size() + 1, spec.target.size()));
  if (model.empty()) throw spec.error(fmt::format("name the model, as in knn:{}:MODEL", server));
  if (spec.text("precision")) {
    throw spec.error("precision= is for models that run inside assay", {"leave it out"});
  }
  const auto served = server == "ollama" ? ollama_embedder : openai_embedder;
  return with_cache(served(model, spec, context), served_step_bytes, context, spec.target);
}

std::vector<std::string> embedder_settings() {
  std::vector<std::string> keys = service_settings();
  keys.insert(keys.end(), {"prefix", "window", "precision", "batch", "price_in"});
  return keys;
}

}  // namespace assay
