#include "classifiers/spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/hash.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

// A command line or an address may hold commas and equals signs of its own.
bool takes_the_rest_whole(std::string_view kind) { return kind == "exec" || kind == "http"; }

void add_setting(Spec& spec, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  const std::string key(trim(setting.substr(0, equals)));
  if (equals == std::string_view::npos || key.empty()) {
    throw spec.error(fmt::format("\"{}\" is not a setting", setting),
                     {"write KIND[:TARGET][,KEY=VALUE]..., such as knn:lexical,k=10"});
  }
  if (!spec.settings.emplace(key, trim(setting.substr(equals + 1))).second) {
    throw spec.error(fmt::format("\"{}\" is set twice", key));
  }
}

}  // namespace

std::optional<std::string> Spec::text(const std::string& key) const {
  const auto found = settings.find(key);
  if (found == settings.end()) return std::nullopt;
  return found->second;
}

std::optional<double> Spec::number(const std::string& key, double least, double most) const {
  const std::optional<std::string> spelled = text(key);
  if (!spelled) return std::nullopt;
  const std::optional<double> value = parse_number(*spelled);
  if (!value || *value < least || *value > most) {
    throw error(fmt::format("{}={} must be a number from {} to {}", key, *spelled, least, most));
  }
  return value;
}

std::optional<std::int64_t> Spec::integer(const std::string& key, std::int64_t least,
                                          std::int64_t most) const {
  const auto value = number(key, static_cast<double>(least), static_cast<double>(most));
  if (!value) return std::nullopt;
  if (*value != std::floor(*value)) {
    throw error(fmt::format("{}={} must be a whole number", key, *value));
  }
  return static_cast<std::int64_t>(*value);
}

std::optional<bool> Spec::flag(const std::string& key) const {
  const std::optional<std::string> spelled = text(key);
  if (!spelled) return std::nullopt;
  const std::optional<bool> value = parse_flag(*spelled);
  if (!value) throw error(fmt::format("{}={} must be true or false", key, *spelled));
  return value;
}

std::optional<Path> Spec::path(const std::string& key) const {
  const std::optional<std::string> spelled = text(key);
  if (!spelled) return std::nullopt;
  return folder / *spelled;
}

std::string Spec::choice(const std::string& key, const std::vector<std::string>& choices) const {
  std::string value = text(key).value_or(choices.front());
  if (std::ranges::find(choices, value) == choices.end()) {
    throw error(fmt::format("{}={} is not known", key, value), {suggest(value, choices)});
  }
  return value;
}

Error Spec::error(const std::string& message, std::vector<std::string> hints) const {
  return {place, fmt::format("classifier \"{}\": {}", name, message), std::move(hints)};
}

Spec parse_spec(std::string_view text) {
  text = trim(text);
  const std::size_t kind_end = std::min(text.find_first_of(":,"), text.size());
  Spec spec{.kind = std::string(trim(text.substr(0, kind_end))), .name = redact_secrets(text)};
  const bool has_target = text.substr(kind_end).starts_with(':');
  if (has_target && takes_the_rest_whole(spec.kind)) {
    spec.target = trim(text.substr(kind_end + 1));
    return spec;
  }
  const std::vector<std::string_view> parts = split(text.substr(kind_end), ',');
  if (has_target) spec.target = trim(parts.front().substr(1));
  for (std::size_t part = 1; part < parts.size(); ++part) add_setting(spec, parts[part]);
  if (auto name = spec.settings.extract("name")) {
    if (name.mapped().empty()) throw spec.error("name= is empty");
    spec.name = name.mapped();
  }
  if (spec.kind == "cascade" && !spec.target.empty()) {
    for (const std::string_view stage : split(spec.target, '+')) {
      // It could have one stage only, and nesting without end would use up the stack.
      if (trim(stage.substr(0, stage.find(':'))) == "cascade" && stage.find(':') != stage.npos) {
        throw spec.error("a stage is itself a cascade", {"list every stage: cascade:A+B+C"});
      }
      spec.stages.push_back(parse_spec(stage));
    }
  }
  return spec;
}

std::string to_string(const Spec& spec) {
  std::string text = spec.target.empty() ? spec.kind : spec.kind + ":" + spec.target;
  for (const auto& [key, value] : spec.settings) {
    // A header may hold a secret of no known form. Its hash still tells two SPECs apart.
    const bool hidden = key.starts_with("headers.") && value.find("${") == std::string::npos;
    text += fmt::format(",{}={}", key, hidden ? "#" + sha256(value).substr(0, 8) : value);
  }
  return redact_secrets(text);
}

}  // namespace assay
