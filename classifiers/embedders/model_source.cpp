#include "classifiers/embedders/model_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/hub.h"
#include "support/io/environment.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::string_view default_model = "sentence-transformers/all-MiniLM-L6-v2";
constexpr std::string_view default_weights =
    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db";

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

// The hub's first models are still written without their owners.
const char* usual_owner(std::string_view name) {
  if (name.find("-nli-") != name.npos) return "sentence-transformers/";
  for (const auto& [start, owner] : {std::pair{"e5-", "intfloat/"},
                                     {"multilingual-e5-", "intfloat/"},
                                     {"bert-", "google-bert/"},
                                     {"distilbert-", "distilbert/"},
                                     {"distilroberta-", "distilbert/"},
                                     {"roberta-", "FacebookAI/"},
                                     {"xlm-roberta-", "FacebookAI/"}}) {
    if (name.starts_with(start)) return owner;
  }
  return "sentence-transformers/";
}

HubName hub_name_of(const Spec& spec) {
  std::string name = spec.target.empty() ? std::string(default_model) : spec.target;
  // Names without an owner have a hyphen, which keeps a slip such as knn:lexcal off the network.
  if (name.find('/') == std::string::npos && name.find('-') != std::string::npos) {
    name.insert(0, usual_owner(name));
  }
  if (std::optional<HubName> parsed = parse_hub_name(name)) return std::move(*parsed);
  throw spec.error(fmt::format("there is no folder {}", (spec.folder / spec.target).string()),
                   {"a model is named by its folder, or as OWNER/NAME on the Hugging Face hub",
                    "an embedder may also be lexical, ollama:MODEL or openai:MODEL"});
}

void open_from_the_hub(const Spec& spec, const Context& context, FileDigests& digests,
                       const std::function<void(const ModelFiles&)>& load) {
  const HubName name = hub_name_of(spec);
  std::map<std::string, std::string> pins;
  if (name.repository == default_model && name.revision == "main") {
    pins["model.safetensors"] = default_weights;
  }
  try {
    HubModel model(name, pins, digests, context);
    load({name.repository, model.folder(),
          [&](const std::string& file) { return model.provide(file); }});
  } catch (const Unavailable& lack) {
    if (context.dry_run) return;
    std::vector<std::string> hints = lack.hints();
    if (!spec.target.empty()) hints.push_back(fmt::format("nor is {} a folder here", spec.target));
    hints.push_back(
        fmt::format("on a machine with a network, run `hf download {} --local-dir "
                    "FOLDER`; then give that folder here with -c {}:FOLDER",
                    name.repository, spec.kind));
    hints.emplace_back(
        "or set HF_ENDPOINT to a mirror, or use -c knn:lexical, which needs no model");
    throw Unavailable(spec.error(lack.what(), std::move(hints)));
  }
}

}  // namespace

std::string model_name(const Spec& spec) {
  return folder_named(spec) ? spec.target : hub_name_of(spec).repository;
}

void open_model(const Spec& spec, const Context& context, const LoadModel& load) {
  const EncoderOptions options{
      .window = spec.integer("window", 3, 1'000'000),
      .precision = spec.choice("precision", {"16", "8"}) == "8" ? Precision::eight_bits
                                                                : Precision::sixteen_bits,
      .threads = std::min<std::size_t>(spec.integer("jobs", 1, 4096).value_or(context.jobs),
                                       available_cores())};
  FileDigests digests(context.cache_folder / "digests.sqlite", context.notify);
  const auto take = [&](const ModelFiles& files) { load(files, options, digests); };
  const std::optional<Path> folder = folder_named(spec);
  if (!folder) return open_from_the_hub(spec, context, digests, take);
  std::string name = folder->string();
  while (name.size() > 1 && name.ends_with('/')) name.pop_back();
  take({name, *folder, [&](const std::string& file) {
          std::error_code absent;
          return std::filesystem::is_regular_file(*folder / file, absent);
        }});
}

}  // namespace assay
