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

// "headers.X-Team" belongs to the setting "headers".
bool Kind::takes(const std::string& key) const {
  return key == "name" || std::ranges::count(settings, key.substr(0, key.find('.'))) > 0;
}

const Kind* Registry::find(const std::string& kind) const {
  const auto found = std::ranges::find(kinds_, kind, &Kind::name);
  return found == kinds_.end() ? nullptr : &*found;
}

const Kind& Registry::check(const Spec& spec) const {
  const Kind* kind = find(spec.kind);
  if (kind == nullptr) {
    std::vector<std::string> names;
    names.reserve(kinds_.size());
    for (const Kind& known : kinds_) names.push_back(known.name);
    throw Error(spec.place, fmt::format("unknown classifier \"{}\"", spec.kind),
                {suggest(spec.kind, names)});
  }
  for (const auto& [key, value] : spec.settings) {
    if (kind->takes(key)) continue;
    if (key == "key" || key == "api_key" || key == "token") {
      throw Error(spec.place, "keys come from the environment only",
                  {"name the variable with key_env=VARIABLE"});
    }
    std::vector<std::string> keys = kind->settings;
    keys.emplace_back("name");
    throw spec.error(fmt::format("unknown setting \"{}\"", key), {suggest(key, keys)});
  }
  if (const auto idle = kind->idle_setting ? kind->idle_setting(spec) : std::nullopt)
    throw spec.error(idle->reason, {fmt::format("leave {}= out", idle->key)});
  return *kind;
}

std::unique_ptr<Classifier> Registry::make(const Spec& spec, const Context& context) const {
  const Kind& kind = check(spec);
  return kind.compose ? kind.compose(spec, context, *this) : kind.make(spec, context);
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
    const Kind* kind = find(spec.kind);
    if (kind == nullptr || !kind->stored_task) continue;
    if (std::optional<Task> task = kind->stored_task(spec)) return task;
  }
  return std::nullopt;
}

std::vector<std::string> Registry::own_labels(const Spec& spec, const Context& context) const {
  const Kind* kind = find(spec.kind);
  if (kind == nullptr || !kind->own_labels) return {};
  return kind->own_labels(spec, context);
}

}  // namespace assay
