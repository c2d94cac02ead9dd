#pragma once

#include <string>
#include <vector>

#include "cli/arguments/command.h"

namespace assay::cli {

// "min_confidence" for "--min-confidence".
std::string setting_key(const Parameter& parameter);

// "ASSAY_MIN_CONFIDENCE" for it.
std::string setting_variable(const Parameter& parameter);

// Each once, in order.
std::vector<std::string> config_keys(const std::vector<Parameter>& settings);

// Gives a parameter its text. `source` names the flag, variable or key in an error.
void give(const Parameter& parameter, const std::string& text, const std::string& source,
          const Place& place = {});

// Gives it a value of the config, or each item of a list.
void give(const Parameter& parameter, const TomlValue& value, const Config& config);

// For a setting whose flag was not given: the environment, else `table`, else the config's top.
void give_from_surroundings(const Parameter& parameter, const Config& config,
                            const std::optional<TomlValue>& table = {});

}  // namespace assay::cli
