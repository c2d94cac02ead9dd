#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "classifiers/registry.h"
#include "cli/arguments/console.h"
#include "cli/arguments/value.h"
#include "cli/config/config.h"

namespace assay::cli {

constexpr const char* program_summary = "assay tells you which text classifier to trust.";
constexpr const char* program_example = "assay eval tickets.csv";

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
  std::vector<Parameter> all_settings;                    // Of every command.
  std::vector<Parameter> parameters;                      // Of this one, with those that all have.
  std::map<std::string, std::vector<std::string>> typed;  // By a parameter's name.
  std::function<ExitStatus(const std::vector<std::string>&)> run_words;  // Another command.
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
  bool is_default = false;  // Whether its group's name alone runs it.
};

// The last words of the commands in a group, such as "corpus", joined by commas.
std::string commands_in_group(const std::string& group, const std::vector<Command>& commands);

// What they are about, and those words.
std::string group_summary(const std::string& group, const std::vector<Command>& commands);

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

}  // namespace assay::cli
