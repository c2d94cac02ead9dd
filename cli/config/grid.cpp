#include "cli/config/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace assay::cli {
namespace {

constexpr std::size_t largest_grid = 1000;

std::vector<TomlValue> choices_of(const TomlValue& value) {
  std::vector<TomlValue> choices = value.items();
  if (choices.empty())
    throw Error(value.place(), fmt::format("\"{}\" is an empty list", value.key()));
  return choices;
}

std::vector<Spec> base_specs(const TomlValue& value, const std::string& name) {
  std::vector<Spec> specs;
  const std::vector<TomlValue> choices = choices_of(value);
  for (const TomlValue& choice : choices) {
    try {
      specs.push_back(parse_spec(choice.text()));
    } catch (const Error& error) {
      if (!choice.is_text()) throw;
      throw Error(choice.place(), error.what(), error.hints());
    }
    specs.back().place = choice.place();
    if (!name.empty())
      specs.back().name = choices.size() > 1 ? name + "/" + specs.back().name : name;
  }
  return specs;
}

std::vector<Spec> crossed_with(const std::vector<Spec>& specs, const std::string& key,
                               const TomlValue& value) {
  const std::vector<TomlValue> choices = choices_of(value);
  if (specs.size() * choices.size() > largest_grid) {
    throw Error(value.place(), fmt::format("the grid has over {} classifiers", largest_grid));
  }
  std::vector<Spec> crossed;
  for (const Spec& spec : specs) {
    for (const TomlValue& choice : choices) {
      Spec& varied = crossed.emplace_back(spec);
      varied.settings[key] = choice.spelled();
      if (choices.size() > 1) varied.name += fmt::format(",{}={}", key, choice.spelled());
    }
  }
  return crossed;
}

// A key that no kind of the grid takes is a slip, and stays to be refused.
std::optional<std::string> idle_key(const Spec& spec, std::span<const Spec> grid,
                                    const Registry& registry) {
  const Kind* kind = registry.find(spec.kind);
  if (kind == nullptr) return std::nullopt;
  for (const auto& setting : spec.settings) {
    const auto takes_it = [&](const Spec& other) {
      const Kind* its = registry.find(other.kind);
      return its != nullptr && its->takes(setting.first);
    };
    if (!takes_it(spec) && std::ranges::any_of(grid, takes_it)) return setting.first;
  }
  const auto idle = kind->idle_setting ? kind->idle_setting(spec) : std::nullopt;
  return idle ? std::optional(idle->key) : std::nullopt;
}

bool has_all_of(const Spec& spec, const Spec& part) {
  return spec.kind == part.kind && spec.target == part.target &&
         std::ranges::includes(spec.settings, part.settings);
}

void drop_setting(Spec& spec, const std::string& key) {
  const std::string in_name = fmt::format(",{}={}", key, spec.settings.extract(key).mapped());
  if (const std::size_t at = spec.name.rfind(in_name); at != std::string::npos)
    spec.name.erase(at, in_name.size());
}

std::vector<Spec> without_idle_settings(const std::vector<Spec>& grid, const Registry& registry) {
  std::vector<Spec> sound = grid;
  std::erase_if(sound, [&](const Spec& spec) { return idle_key(spec, grid, registry); });
  if (sound.empty() && grid.size() == 1) return grid;
  std::vector<Spec> kept;
  for (Spec spec : grid) {
    const std::size_t settings = spec.settings.size();
    while (const auto key = idle_key(spec, grid, registry)) drop_setting(spec, *key);
    if (spec.settings.size() < settings) {
      if (std::ranges::any_of(sound, [&](const Spec& other) { return has_all_of(other, spec); }))
        continue;
      sound.push_back(spec);
    }
    kept.push_back(std::move(spec));
  }
  return kept;
}

}  // namespace

std::vector<Spec> expand_grid(const TomlValue& entry, const std::string& name,
                              const Registry& registry) {
  if (!entry.is_table()) return base_specs(entry, name);
  std::vector<Spec> specs = base_specs(entry.at("spec"), name);
  for (const TomlValue& setting : entry.entries()) {
    if (setting.key() == "spec" || setting.key() == "name") continue;
    if (!setting.is_table()) {
      specs = crossed_with(specs, setting.key(), setting);
      continue;
    }
    for (const TomlValue& part : setting.entries()) {
      specs = crossed_with(specs, setting.key() + "." + part.key(), part);
    }
  }
  return without_idle_settings(specs, registry);
}

}  // namespace assay::cli
