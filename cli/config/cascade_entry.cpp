#include "cli/config/cascade_entry.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"

namespace assay::cli {
namespace {

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const bool is_control = static_cast<unsigned char>(c) < ' ' || c == '\x7f';
    quoted += is_control ? fmt::format("\\u{:04X}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

// A recorded SPEC ends in its settings. A command or a value may hold commas of its own, so only a
// setting that the kind knows begins a new one.
std::string stage_table(const RecordedStage& stage, const Registry& registry) {
  std::string spec = stage.spec;
  const auto kind =
      std::ranges::find(registry.kinds(), spec.substr(0, spec.find_first_of(":,")), &Kind::name);
  const bool was_typed_so = stage.name == spec;
  std::string settings;
  for (std::size_t comma = spec.size();
       !was_typed_so && kind != registry.kinds().end() && comma-- > 0;) {
    const std::size_t equals = spec[comma] == ',' ? spec.find('=', comma) : std::string::npos;
    if (equals == std::string::npos) continue;
    const std::string key = spec.substr(comma + 1, equals - comma - 1);
    const std::size_t dot = key.find('.');
    if (std::ranges::count(kind->settings, key.substr(0, dot)) == 0) continue;
    settings.insert(0, fmt::format(", {} = {}", dot == std::string::npos ? key : toml_string(key),
                                   toml_string(spec.substr(equals + 1))));
    spec.resize(comma);
  }
  return fmt::format("{{ {}spec = {}{} }}",
                     was_typed_so ? "" : fmt::format("name = {}, ", toml_string(stage.name)),
                     toml_string(spec), settings);
}

bool lacks_a_secret(const std::string& spec) {
  return spec.find("***") != std::string::npos ||
         (spec.find(",headers.") != std::string::npos && spec.find("=#") != std::string::npos);
}

}  // namespace

CascadeEntry cascade_entry(const std::vector<RecordedStage>& stages, const Config& config,
                           const Registry& registry) {
  CascadeEntry entry{.name = "cascade"};
  const auto is_taken = [&](const std::string& name) {
    return !config.named(name).empty() ||
           std::ranges::count(stages, name, &RecordedStage::name) > 0;
  };
  for (int number = 2; is_taken(entry.name); ++number)
    entry.name = fmt::format("cascade-{}", number);

  entry.toml = fmt::format("[cascades.{}]\nstages = [\n", entry.name);
  std::vector<std::string> thresholds;
  for (const RecordedStage& stage : stages) {
    const std::vector<Spec> known = config.named(stage.name);
    const bool by_name =
        stage.spec.empty() || (known.size() == 1 && to_string(known.front()) == stage.spec);
    entry.toml +=
        fmt::format("  {},\n", by_name ? toml_string(stage.name) : stage_table(stage, registry));
    if (stage.spec.empty() && known.empty()) {
      entry.to_do.push_back(fmt::format(
          "\"{}\" is a predictions file: put the SPEC that made it in its place, or give a "
          "classifier of assay.toml that name",
          stage.name));
    } else if (!by_name && lacks_a_secret(stage.spec)) {
      entry.to_do.push_back(
          fmt::format("runs keep no secrets or headers: restore those of \"{}\"", stage.name));
    }
    if (&stage != &stages.back()) thresholds.push_back(fmt::format("{}", stage.threshold));
  }
  entry.toml += fmt::format("]\nthresholds = [{}]\n", join(thresholds, ", "));
  return entry;
}

}  // namespace assay::cli
