#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "classifiers/registry.h"
#include "harness/cli/console.h"
#include "harness/cli/value.h"
#include "harness/config/config.h"

namespace assay {

enum class ExitStatus {
  ok = 0,
  found = 1,   // A failed gate, a new regression, a flaky case, a leak.
  failed = 2,  // The job could not be done.
};

struct Parameter {
  std::string name;  // "-o,--output", or a bare word for an argument.
  Value value;
  std::string help;
  bool required = false;
  bool is_setting = false;
};

// What every command is given.
struct Invocation {
  const Registry& registry;
  Console& console;
  Config config;
  Context context;   // With the limits and the console's callbacks; a command adds the rest.
  Path config_file;  // The one in force, read or not. Empty if there is none.
  std::vector<Parameter> all_settings;  // Of every command.
};

// A command, described without the parser's library. Its parameters refer to fields that `run`
// keeps alive.
struct Command {
  std::string name;  // "eval", or "corpus audit".
  std::string summary;
  std::string example;
  std::vector<Parameter> parameters;
  std::function<ExitStatus(Invocation&)> run;
  bool lists_classifiers = false;  // Whether `--help` lists the kinds of SPEC.
  bool reads_config = true;
};

inline Parameter option(std::string name, Value value, std::string help) {
  return {std::move(name), std::move(value), std::move(help)};
}

inline Parameter required(std::string name, Value value, std::string help) {
  return {std::move(name), std::move(value), std::move(help), true};
}

// Without the flag `--some-name`, it comes from ASSAY_SOME_NAME, else `some_name` in assay.toml.
inline Parameter setting(std::string name, Value value, std::string help) {
  return {std::move(name), std::move(value), std::move(help), false, true};
}

}  // namespace assay
