#include "cli/doctor/doctor.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "classifiers/remote/ollama_model.h"
#include "cli/doctor/stored.h"
#include "corpus/tools/prepare.h"
#include "support/io/subprocess.h"
#include "support/numerics/kernels/kernels.h"
#include "support/parallel.h"
#include "support/text/text.h"
#include "support/version.h"

namespace assay::cli {
namespace {

// Asks all services at once, and each only once, however many classifiers use it.
class ProbePool {
 public:
  explicit ProbePool(const ProbeOptions& options) : options_(options) {}

  std::shared_future<Observation> start(const ServiceProbe& probe) {
    const Endpoint& endpoint = probe.endpoint;
    auto& started = started_[{probe.api, endpoint.url, endpoint.key_variable, endpoint.headers,
                              probe.is_set_up}];
    if (!started.valid())
      started = std::async(std::launch::async, observe_service, probe, options_);
    return started;
  }

 private:
  ProbeOptions options_;
  std::map<std::tuple<ServiceApi, std::string, std::string, HttpHeaders, bool>,
           std::shared_future<Observation>>
      started_;
};

// An observation that may still wait for its service.
struct Awaited {
  Observation seen;
  std::shared_future<Observation> answer;
  std::optional<ServiceApi> needs;  // Of a classifier.
  std::string model;
};

Awaited about_service(const char* name, ServiceApi api, ProbePool& pool) {
  Awaited awaited{{.area = "services", .name = name}};
  try {
    awaited.answer = pool.start(probe_for(api, {.name = name}));
  } catch (const Error& fault) {
    awaited.seen.fail(fault);
    const std::string as_a_classifier = fmt::format("classifier \"{}\": ", name);
    if (awaited.seen.detail.starts_with(as_a_classifier)) {
      awaited.seen.detail.erase(0, as_a_classifier.size());
    }
  }
  return awaited;
}

// Makes the classifier as a dry run would, where that does not depend on the task. Of the others,
// the keys are checked, and that their files are there.
void check_spec(const Spec& spec, const Registry& registry, const Context& context) {
  const std::set<std::string> taskless{"ollama", "claude", "openai", "http",
                                       "exec",   "knn",    "linear"};
  const std::optional<Path> model = spec.kind == "knn" ? spec.path("model") : std::nullopt;
  if (taskless.contains(spec.kind) && !model) {
    registry.make(spec, context);
    return;
  }
  if (spec.kind == "hf" || spec.kind == "zero-shot") {
    Context own = context;
    own.task = {};
    for (const std::string& name : registry.own_labels(spec, context))
      own.task.labels.push_back({name});
    if (own.task.labels.empty()) own.task.labels.push_back({"any label"});
    registry.make(spec, own);
    return;
  }
  Registry keys_only;
  for (const Kind& kind : registry.kinds()) {
    keys_only.add({.name = kind.name,
                   .settings = kind.settings,
                   .make = [](const Spec&, const Context&) { return nullptr; }});
  }
  keys_only.make(spec, context);
  registry.stored_task({&spec, 1});
  if (spec.kind == "regex" && !spec.target.empty()) read_bytes(spec.folder / spec.target);
}

Awaited about_classifier(const Spec& spec, const Registry& registry, const Context& context,
                         ProbePool& pool) {
  const std::map<std::string, ServiceApi> apis{{"ollama", ServiceApi::ollama},
                                               {"claude", ServiceApi::anthropic},
                                               {"openai", ServiceApi::openai},
                                               {"http", ServiceApi::own}};
  Awaited awaited{{.area = "classifiers", .name = spec.name}};
  try {
    check_spec(spec, registry, context);
    const bool embeds = spec.kind == "knn" || spec.kind == "hybrid" || spec.kind == "linear" ||
                        spec.kind == "zero-shot";
    const std::size_t colon = embeds ? spec.target.find(':') : std::string::npos;
    const auto api =
        apis.find(colon == std::string::npos ? spec.kind : spec.target.substr(0, colon));
    if (api == apis.end()) {
      awaited.seen.detail = spec.kind == "exec" ? "its settings are valid; it was not started"
                                                : "its settings are valid; it needs no service";
      if (!spec.stages.empty()) awaited.seen.detail = "its stages are checked each by itself";
      return awaited;
    }
    awaited.needs = api->second;
    awaited.model = spec.target.substr(colon + 1);
    awaited.answer = pool.start(probe_for(api->second, spec));
  } catch (const Error& fault) {
    awaited.seen.fail(fault);
  }
  return awaited;
}

// Only Ollama's list is the last word: other servers take aliases, or any name at all.
void check_model_is_served(const Awaited& awaited, const std::vector<std::string>& models,
                           Observation& seen) {
  const std::string wanted = ascii_lower(awaited.model);
  if (std::ranges::any_of(models, [&](const std::string& model) {
        return ascii_lower(model) == wanted || ascii_lower(model) == wanted + ":latest" ||
               (awaited.needs == ServiceApi::anthropic && model.starts_with(wanted + "-2"));
      })) {
    return;
  }
  const bool ollama = awaited.needs == ServiceApi::ollama;
  seen.health = ollama ? Health::broken : Health::limited;
  seen.detail += fmt::format("; \"{}\" is not among them", awaited.model);
  seen.mends = {ollama
                    ? ollama_pull_hint(awaited.model)
                    : "unless it is an alias, check the name: " + suggest(awaited.model, models)};
}

Observation settled(const Awaited& awaited) {
  if (!awaited.answer.valid()) return awaited.seen;
  Observation seen = awaited.answer.get();
  seen.area = awaited.seen.area;
  seen.name = awaited.seen.name;
  if (!awaited.needs) return seen;
  // A service that the config names is not optional.
  if (seen.health == Health::absent) seen.health = Health::broken;
  if (seen.service && seen.service->models) {
    check_model_is_served(awaited, *seen.service->models, seen);
  }
  return seen;
}

// With the stages that cascades spell out for themselves.
std::vector<Spec> every_spec(const Config& config) {
  std::vector<Spec> specs = config.classifiers({});
  for (std::size_t at = 0; at < specs.size(); ++at) {
    for (const Spec& stage : std::vector(specs[at].stages)) {
      if (std::ranges::count(specs, stage.name, &Spec::name) == 0) specs.push_back(stage);
    }
  }
  return specs;
}

std::vector<Observation> observe_program() {
  const std::optional<std::string> git = output_of({"git", "--version"});
  return {{"program", "assay", Health::ok,
           fmt::format("version {}; instruction set {}; {}", version(), fastest_kernels().name,
                       counted(available_cores(), "core"))},
          git ? Observation{"program", "git", Health::ok, std::string(trim(*git))}
              : Observation{"program",
                            "git",
                            Health::absent,
                            "it is not in PATH",
                            {"install git, so that runs and test reports record their commit"}}};
}

std::vector<Observation> observe_config(const Path& file, const std::vector<Error>& faults) {
  const Observation about{
      .area = "config", .name = file.empty() ? "none" : file.string(), .path = file.string()};
  std::vector<Observation> seen;
  for (const Error& fault : faults) seen.emplace_back(about).fail(fault);
  if (!seen.empty()) return seen;
  seen.emplace_back(about).detail =
      file.empty() ? "defaults are in force" : "its settings are valid";
  if (file.empty()) {
    seen.back().health = Health::absent;
    seen.back().mends = {"`assay init` writes a commented assay.toml"};
  }
  return seen;
}

}  // namespace

Checkup check_up(const ConfigReading& reading, const Registry& registry, const Context& context,
                 const ProbeOptions& options) {
  ProbePool pool(options);
  std::vector<Awaited> awaited{about_service("Ollama", ServiceApi::ollama, pool),
                               about_service("Anthropic", ServiceApi::anthropic, pool),
                               about_service("OpenAI", ServiceApi::openai, pool),
                               about_service("GitHub", ServiceApi::github, pool)};
  // Nothing can be made in that folder.
  const Context dry{.task = load_task("ci-failures"),
                    .limits = context.limits,
                    .cache_folder = "/dev/null",
                    .use_cache = false,
                    .dry_run = true};
  std::vector<Error> faults = reading.faults;
  try {
    for (const Spec& spec : every_spec(reading.config)) {
      awaited.push_back(about_classifier(spec, registry, dry, pool));
    }
  } catch (const Error& fault) {
    faults.push_back(fault);
  }
  const std::vector<Observation> stored = observe_cache(context.cache_folder);

  Checkup checkup{observe_program()};
  const auto next = std::back_inserter(checkup.observations);
  std::ranges::copy(observe_config(reading.file, faults), next);
  std::ranges::transform(awaited, next, settled);
  std::ranges::copy(stored, next);
  return checkup;
}

}  // namespace assay::cli
