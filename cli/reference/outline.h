#pragma once

#include <string>
#include <vector>

#include "cli/arguments/command.h"

namespace assay::cli {

// What may be typed in one place.
struct Offer {
  std::vector<std::string> words;
  bool files = false;
  bool words_go_on = false;  // As a kind of classifier does, with ":MODEL".
};

// A flag, or an argument.
struct ParameterOutline {
  std::vector<std::string> names;  // "-o" and "--output"; none for an argument.
  std::string placeholder;         // Empty for a flag with no value.
  std::string help;
  Offer offer;
  bool required = false;
  bool repeatable = false;
  bool may_be_bare = false;
  std::string key;       // In assay.toml, if it is a setting.
  std::string variable;  // Likewise, in the environment.

  bool needs_value() const { return !placeholder.empty() && !may_be_bare; }
};

// A command, a group of them, or the program.
struct CommandOutline {
  std::string name;  // "corpus audit", "corpus", or empty.
  std::string summary;
  std::string example;  // Empty for a group.
  std::vector<ParameterOutline> flags;
  std::vector<ParameterOutline> arguments;
  bool runs = false;  // Whether it takes the general flags.

  std::string last_word() const { return name.substr(name.rfind(' ') + 1); }
};

// The whole command line as data, from which the man page and the completions are written.
struct Outline {
  std::vector<CommandOutline> commands;  // The program first, and a group before its commands.
  std::vector<ParameterOutline> general_flags;
  std::vector<std::string> spec_usage;  // A line for each kind of classifier.

  std::vector<CommandOutline> below(const CommandOutline& parent) const;

  // With the general ones and --help.
  std::vector<ParameterOutline> all_flags(const CommandOutline& command) const;
};

Outline outline_of_commands(const std::vector<Command>& all, const Registry& registry);

// What any of a command's arguments may be.
Offer argument_offer(const CommandOutline& command);

}  // namespace assay::cli
