#include "classifiers/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text/text.h"

namespace assay {

void Registry::add(Kind kind) {
  std::erase_if(kinds_, [&](const Kind& other) { return other.name == kind.name; });
  kinds_.push_back(std::move(kind));
}

std::unique_ptr<Classifier> Registry::make(const Spec& spec, const Context& context) const {
  const auto kind = std::ranges::find(kinds_, spec.kind, &Kind::name);
  if (kind == kinds_.end()) {
    std::vector<std::string> names;
    names.reserve(kinds_.size());
    for (const Kind& known : kinds_) names.push_back(known.name);
    throw Error(spec.place, fmt::format("unknown classifier \"{}\"", spec.kind),
                {suggest(spec.kind, names)});
  }
  std::vector<std::string> keys = kind->settings;
  keys.emplace_back("name");
  for (const auto& [key, value] : spec.settings) {
    // "headers.X-Team" belongs to the setting "headers".
    if (std::ranges::find(keys, key.substr(0, key.find('.'))) != keys.end()) continue;
    if (key == "key" || key == "api_key" || key == "token") {
      throw Error(spec.place, "keys come from the environment only",
                  {"name the variable with key_env=VARIABLE"});
    }
    throw spec.error(fmt::format("unknown setting \"{}\"", key), {suggest(key, keys)});
  }
  return kind->compose ? kind->compose(spec, context, *this) : kind->make(spec, context);
}

std::vector<Spec> Registry::defaults(const Task& task) const {
  std::vector<Spec> specs;
  for (const Kind& kind : kinds_) {
    if (!kind.defaults) continue;
    for (const std::string& text : kind.defaults(task)) specs.push_back(parse_spec(text));
  }
  return specs;
}

std::optional<Task> Registry::stored_task(std::span<const Spec> specs) const {
  for (const Spec& spec : specs) {
    const auto kind = std::ranges::find(kinds_, spec.kind, &Kind::name);
    if (kind == kinds_.end() || !kind->stored_task) continue;
    if (std::optional<Task> task = kind->stored_task(spec)) return task;
  }
  return std::nullopt;
}

std::vector<std::string> Registry::own_labels(const Spec& spec, const Context& context) const {
  const auto kind = std::ranges::find(kinds_, spec.kind, &Kind::name);
  if (kind == kinds_.end() || !kind->own_labels) return {};
  return kind->own_labels(spec, context);
}

}  // namespace assay
