#include "cli/reference/outline.h"

#include <algorithm>
#include <set>

#include "cli/arguments/general_parameters.h"
#include "cli/arguments/settings.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

// In a placeholder such as "time|KEY", what is in lower case is typed as it stands.
bool is_typed_as_is(std::string_view word) {
  return !word.empty() &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == word.npos;
}

bool may_stand_for_file(std::string_view word) {
  static const std::set<std::string_view> no_files{
      "N",   "X",  "I/N",  "SIZE", "NAME", "LABEL", "KEY",     "KEY=VALUE",
      "SHA", "ID", "SEED", "TIME", "TEST", "URL",   "PATTERN", "OWNER/NAME"};
  return !word.empty() && !no_files.contains(word);
}

Offer offer_for(const Parameter& parameter, const Registry& registry) {
  Offer offer;
  if (parameter.value.placeholder == "SPEC") {
    for (const Kind& kind : registry.kinds()) {
      if (is_typed_as_is(ascii_lower(kind.name))) offer.words.push_back(kind.name);
    }
    offer.words_go_on = true;
    return offer;
  }
  if (parameter.name == "--task") offer.words = built_in_tasks();
  for (const std::string_view word : split(parameter.value.placeholder, '|')) {
    if (is_typed_as_is(word)) {
      offer.words.emplace_back(word);
    } else if (may_stand_for_file(word)) {
      offer.files = true;
    }
  }
  return offer;
}

ParameterOutline outline_of(const Parameter& parameter, const Registry& registry) {
  ParameterOutline outline{.placeholder = parameter.value.placeholder,
                           .help = parameter.help,
                           .offer = offer_for(parameter, registry),
                           .required = parameter.required,
                           .repeatable = parameter.value.repeatable,
                           .may_be_bare = parameter.value.may_be_bare};
  for (const std::string_view name : split(parameter.name, ',')) {
    if (name.starts_with('-')) outline.names.emplace_back(name);
  }
  if (parameter.is_setting) {
    outline.key = setting_key(parameter);
    outline.variable = setting_variable(parameter);
  }
  return outline;
}

CommandOutline outline_of(const Command& command, const Registry& registry) {
  CommandOutline outline{
      .name = command.name, .summary = command.summary, .example = command.example, .runs = true};
  for (const Parameter& parameter : command.parameters) {
    (parameter.name.starts_with('-') ? outline.flags : outline.arguments)
        .push_back(outline_of(parameter, registry));
  }
  return outline;
}

std::string parent_name(const std::string& name) {
  const std::size_t space = name.rfind(' ');
  return space == std::string::npos ? "" : name.substr(0, space);
}

void add_to_group(std::vector<CommandOutline>& commands, const CommandOutline& command,
                  const std::vector<Command>& all) {
  const std::string name = parent_name(command.name);
  if (std::ranges::find(commands, name, &CommandOutline::name) == commands.end()) {
    commands.push_back({.name = name, .summary = group_summary(name, all)});
  }
  commands.push_back(command);
}

}  // namespace

std::vector<CommandOutline> Outline::below(const CommandOutline& parent) const {
  std::vector<CommandOutline> children;
  for (const CommandOutline& command : commands) {
    if (!command.name.empty() && parent_name(command.name) == parent.name) {
      children.push_back(command);
    }
  }
  return children;
}

std::vector<ParameterOutline> Outline::all_flags(const CommandOutline& command) const {
  std::vector<ParameterOutline> flags = command.flags;
  if (command.runs) flags.insert(flags.end(), general_flags.begin(), general_flags.end());
  flags.push_back({.names = {"-h", "--help"}, .help = "List the arguments, with an example"});
  return flags;
}

Outline outline_of_commands(const std::vector<Command>& all, const Registry& registry) {
  Outline outline;
  outline.commands.push_back({.summary = program_summary,
                              .example = program_example,
                              .flags = {{.names = {"--version"}, .help = "Print the version"}}});
  for (const Command& command : all) {
    add_to_group(outline.commands, outline_of(command, registry), all);
  }
  Console console;
  Path config;
  Limits limits;
  for (const auto& parameters : {general_parameters(console, config), limit_parameters(limits)}) {
    for (const Parameter& parameter : parameters) {
      outline.general_flags.push_back(outline_of(parameter, registry));
    }
  }
  for (const Kind& kind : registry.kinds()) {
    for (const std::string_view line : split(kind.usage, '\n')) {
      outline.spec_usage.emplace_back(line);
    }
  }
  return outline;
}

Offer argument_offer(const CommandOutline& command) {
  Offer all;
  for (const ParameterOutline& argument : command.arguments) {
    const Offer& own = argument.offer;
    all.words.insert(all.words.end(), own.words.begin(), own.words.end());
    all.files = all.files || own.files;
  }
  return all;
}

}  // namespace assay::cli
