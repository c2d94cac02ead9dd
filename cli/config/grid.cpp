#include "cli/config/grid.h"

#include <fmt/core.h>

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

}  // namespace

std::vector<Spec> expand_grid(const TomlValue& entry, const std::string& name) {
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
  return specs;
}

}  // namespace assay::cli
