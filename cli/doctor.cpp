#include "cli/doctor/doctor.h"

#include <memory>

#include "cli/arguments/corpus_flags.h"
#include "cli/arguments/settings.h"
#include "cli/commands.h"
#include "cli/doctor/doctor_report.h"

namespace assay::cli {
namespace {

// Commands can give one key different meanings, so a value is wrong only if all of them refuse it.
std::optional<Error> fault_of_setting(const std::string& key, const Invocation& invocation,
                                      const Config& config) {
  std::optional<Error> fault;
  for (const Parameter& parameter : invocation.all_settings) {
    if (setting_key(parameter) != key) continue;
    try {
      give_from_surroundings(parameter, config);
      return std::nullopt;
    } catch (const Error& error) {
      if (!fault) fault = error;
    }
  }
  return fault;
}

ConfigReading read_whole_config(const Invocation& invocation) {
  ConfigReading reading{invocation.config_file};
  const std::vector<std::string> keys = config_keys(invocation.all_settings);
  try {
    if (!reading.file.empty())
      reading.config = Config(reading.file, keys, invocation.registry, invocation.context.limits);
  } catch (const Error& fault) {
    reading.faults.push_back(fault);
  }
  for (const std::string& key : keys) {
    if (auto fault = fault_of_setting(key, invocation, reading.config)) {
      reading.faults.push_back(*fault);
    }
  }
  try {
    if (reading.faults.empty()) corpora_in(reading.config, invocation);
  } catch (const Error& fault) {
    reading.faults.push_back(fault);
  }
  return reading;
}

ExitStatus run_doctor(const ProbeOptions& options, Invocation& invocation) {
  const Checkup checkup =
      check_up(read_whole_config(invocation), invocation.registry, invocation.context, options);
  invocation.console.show(checkup);
  return checkup.broken() == 0 ? ExitStatus::ok : ExitStatus::found;
}

}  // namespace

Command doctor_command() {
  const auto options = std::make_shared<ProbeOptions>();
  return {
      .name = "doctor",
      .summary = "Which services, models and caches are there, and what to mend",
      .example = "assay doctor --offline",
      .parameters = {option("--offline", switch_value(options->offline), "Contact nothing"),
                     option("--timeout", number_value(options->timeout_seconds, 0.01, 600),
                            "Seconds to wait for the services (default 3)")},
      .run = [options](Invocation& invocation) { return run_doctor(*options, invocation); },
      .reads_config = false,
  };
}

}  // namespace assay::cli
