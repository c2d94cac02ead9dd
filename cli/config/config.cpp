#include "cli/config/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "cli/config/grid.h"
#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

constexpr std::size_t deepest_cascade = 4;

std::string name_in(const TomlValue& value, const std::string& otherwise) {
  const std::optional<TomlValue> given = value.is_table() ? value.find("name") : std::nullopt;
  return given ? given->text() : otherwise;
}

}  // namespace

Config::Config(const Path& file, std::vector<std::string> keys, const Registry& registry,
               const Limits& limits)
    : root_(TomlValue::parse(read_text(file, limits), file.string(), limits)),
      folder_(file.parent_path()) {
  for (const Kind& kind : registry.kinds()) kinds_.push_back(kind.name);
  keys.insert(keys.end(), {"classifiers", "cascades", "corpora"});
  root_->allow_only(keys);
  if (const std::optional<TomlValue> listed = root_->find("classifiers"))
    add_classifiers(*listed, registry);
  if (const std::optional<TomlValue> cascades = root_->find("cascades")) {
    for (const TomlValue& table : cascades->entries()) add_cascade(table, registry);
  }
  if (const std::optional<TomlValue> listed = root_->find("corpora")) {
    for (const TomlValue& value : listed->is_table() ? listed->entries() : listed->items())
      corpora_.emplace_back(name_in(value, listed->is_table() ? value.key() : ""), value);
  }
}

void Config::add_classifiers(const TomlValue& listed, const Registry& registry) {
  for (const TomlValue& value : listed.is_table() ? listed.entries() : listed.items()) {
    const std::string name = name_in(value, listed.is_table() ? value.key() : "");
    Entry entry{name, expand_grid(value, name, registry)};
    for (Spec& spec : entry.specs) {
      spec.folder = folder_;
      for (Spec& stage : spec.stages) stage.folder = folder_;
    }
    refuse_built_in_name(entry, value.place());
    entries_.push_back(std::move(entry));
  }
}

// A bare "claude" or "exec" is no SPEC, so `-c claude` can only mean the file's.
bool Config::is_built_in(const std::string& name) const {
  const std::string kind(trim(name.substr(0, name.find_first_of(":,"))));
  const std::set<std::string> need_a_target{"ollama", "claude", "openai",
                                            "http",   "exec",   "cascade"};
  return std::ranges::count(kinds_, kind) > 0 && !need_a_target.contains(name);
}

void Config::refuse_built_in_name(const Entry& entry, const Place& place) const {
  for (const Spec& spec : entry.specs) {
    const bool names_a_kind = std::ranges::count(kinds_, entry.name) > 0;
    if (is_built_in(entry.name) ? to_string(spec) == entry.name
                                : !names_a_kind || spec.kind == entry.name)
      continue;
    throw Error(
        place,
        fmt::format("\"{}\" names a built-in classifier, and cannot name another", entry.name),
        {fmt::format("call this one something else, such as \"my-{}\"", spec.kind)});
  }
}

// Cascades have a table of their own, so that one can be added whatever form "classifiers" has.
void Config::add_cascade(const TomlValue& table, const Registry& registry) {
  table.allow_only({"stages", "thresholds"});
  Spec cascade{.kind = "cascade", .name = table.key(), .folder = folder_, .place = table.place()};
  std::vector<std::string> names;
  for (const TomlValue& stage : table.at("stages").items()) {
    std::vector<Spec> specs = stage.is_text() ? named(stage.text()) : std::vector<Spec>();
    if (specs.empty()) specs = expand_grid(stage, name_in(stage, ""), registry);
    if (specs.size() > 1) {
      throw Error(stage.place(), "a stage is one classifier, and this is a grid",
                  {fmt::format("name one of it, such as \"{}\"", specs.front().name)});
    }
    specs.front().folder = folder_;
    names.push_back(specs.front().name);
    cascade.stages.push_back(std::move(specs.front()));
  }
  cascade.target = join(names, "+");
  std::vector<std::string> thresholds;
  if (const std::optional<TomlValue> given = table.find("thresholds")) {
    for (const TomlValue& threshold : given->items()) {
      thresholds.push_back(fmt::format("{}", threshold.number()));
    }
  }
  if (!thresholds.empty()) cascade.settings["threshold"] = join(thresholds, "+");
  refuse_built_in_name(entries_.emplace_back(Entry{table.key(), {std::move(cascade)}}),
                       table.place());
}

// The stages of "cascade:A+B" may be names. Those that stand in this file are settled already.
Spec Config::with_stages_looked_up(Spec spec, std::size_t depth) const {
  if (depth > deepest_cascade) throw spec.error("it is a stage of itself, or nested too deeply");
  for (Spec& stage : spec.stages) {
    const std::vector<Spec> found =
        stage.place.file.empty() ? named(stage.name) : std::vector<Spec>();
    if (found.size() > 1) {
      throw spec.error(fmt::format("the stage \"{}\" is a grid, not one classifier", stage.name));
    }
    stage = with_stages_looked_up(found.empty() ? stage : found.front(), depth + 1);
  }
  return spec;
}

std::optional<TomlValue> Config::find(const std::string& key) const {
  return root_ ? root_->find(key) : std::nullopt;
}

std::vector<Spec> Config::named(const std::string& name) const {
  std::vector<Spec> specs;
  for (const Entry& entry : entries_) {
    // An entry with no name goes by its SPEC, which must not bring the file's settings with it.
    if (is_built_in(name) && entry.name != name) continue;
    std::ranges::copy_if(entry.specs, std::back_inserter(specs), [&](const Spec& spec) {
      return !name.empty() && (entry.name == name || spec.name == name);
    });
  }
  return specs;
}

std::vector<Spec> Config::classifiers(const std::vector<std::string>& given) const {
  std::vector<Spec> specs;
  if (given.empty()) {
    for (const Entry& entry : entries_) std::ranges::copy(entry.specs, std::back_inserter(specs));
  }
  for (const std::string& name : given) {
    const std::vector<Spec> found = named(name);
    specs.insert(specs.end(), found.begin(), found.end());
    if (found.empty()) specs.push_back(parse_spec(name));
  }
  for (Spec& spec : specs) spec = with_stages_looked_up(spec, 0);
  return specs;
}

}  // namespace assay::cli
