#include "cli/arguments/settings.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "support/io/environment.h"

namespace assay::cli {
namespace {

std::string from_config_folder(const std::string& text, Value::Refers refers, const Path& folder) {
  const Path path = folder / text;
  std::error_code absent;
  const bool is_path = refers == Value::Refers::to_path ||
                       (refers == Value::Refers::to_path_or_name && !text.starts_with("hf://") &&
                        (Path(text).has_extension() || std::filesystem::exists(path, absent)));
  return is_path ? path.string() : text;
}

}  // namespace

std::string setting_key(const Parameter& parameter) {
  const std::size_t dashes = parameter.name.rfind("--");
  std::string key = parameter.name.substr(dashes == std::string::npos ? 0 : dashes + 2);
  std::ranges::replace(key, '-', '_');
  return key;
}

std::string setting_variable(const Parameter& parameter) {
  std::string variable = "ASSAY_" + setting_key(parameter);
  for (char& c : variable) c = static_cast<char>(std::toupper(c));
  return variable;
}

std::vector<std::string> config_keys(const std::vector<Parameter>& settings) {
  std::set<std::string> keys;
  for (const Parameter& parameter : settings) keys.insert(setting_key(parameter));
  return {keys.begin(), keys.end()};
}

void give(const Parameter& parameter, const std::string& text, const std::string& source,
          const Place& place) {
  try {
    parameter.value.take(text);
  } catch (const Error& error) {
    throw Error(place, source + " " + error.what(), error.hints());
  }
}

void give(const Parameter& parameter, const TomlValue& value, const Config& config) {
  for (const TomlValue& item : parameter.value.repeatable ? value.items() : std::vector{value}) {
    give(parameter, from_config_folder(item.spelled(), parameter.value.refers, config.folder()),
         "\"" + setting_key(parameter) + "\"", item.place());
  }
}

void give_from_surroundings(const Parameter& parameter, const Config& config,
                            const std::optional<TomlValue>& table) {
  const std::string key = setting_key(parameter);
  const std::string variable = setting_variable(parameter);
  std::optional<TomlValue> value = table ? table->find(key) : std::nullopt;
  if (!value) value = config.find(key);
  if (const std::optional<std::string> text = environment(variable)) {
    give(parameter, *text, variable);
  } else if (value) {
    give(parameter, *value, config);
  }
}

}  // namespace assay::cli
