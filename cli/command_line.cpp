#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <sstream>

#include "cli/arguments/general_parameters.h"
#include "cli/arguments/settings.h"
#include "cli/commands.h"
#include "support/io/environment.h"
#include "support/io/inputs.h"
#include "support/text/text.h"
#include "support/version.h"

namespace assay::cli {
namespace {

constexpr const char* usual_config = "assay.toml";

// A parameter, and the parser's record of what was typed for it.
using BoundParameters = std::vector<std::pair<Parameter, CLI::Option*>>;

struct BoundCommand {
  Command command;
  CLI::App* app;
  BoundParameters parameters;
};

void add_parameters(CLI::App& app, const std::vector<Parameter>& parameters,
                    const std::string& group, BoundParameters& bound) {
  for (const Parameter& parameter : parameters) {
    const bool is_switch = parameter.value.placeholder.empty();
    CLI::Option* option = is_switch ? app.add_flag(parameter.name) : app.add_option(parameter.name);
    option->description(parameter.help)->group(group)->required(parameter.required);
    if (!is_switch) {
      option->option_text(parameter.value.placeholder);
      option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
      if (parameter.value.may_be_bare) option->expected(0, 1);
      // `-c a b` must leave `b` to be an argument.
      if (parameter.value.repeatable && option->get_positional()) {
        option->expected(1, -1)->allow_extra_args();
      }
    }
    bound.emplace_back(parameter, option);
  }
}

// "corpus audit" is the command "audit" below the group "corpus".
CLI::App* add_command(CLI::App& program, const Command& command, const std::vector<Command>& all) {
  const std::vector<std::string_view> words = split(command.name, ' ');
  if (words.size() == 1) return program.add_subcommand(command.name, command.summary);
  const std::string name(words.front());
  const auto groups =
      program.get_subcommands([&](CLI::App* app) { return app->get_name() == name; });
  CLI::App* group = groups.empty() ? program.add_subcommand(name, group_summary(name, all))
                                         ->require_subcommand(1)
                                         ->footer("Example:\n  " + command.example)
                                   : groups.front();
  return group->add_subcommand(std::string(words[1]), command.summary);
}

std::string footer_of(const Command& command, const Registry& registry) {
  std::string footer;
  if (command.lists_classifiers) {
    footer = "SPEC is KIND[:TARGET][,KEY=VALUE]..., or a name from assay.toml:\n";
    for (const Kind& kind : registry.kinds()) {
      for (const std::string_view line : split(kind.usage, '\n')) {
        footer += "  " + std::string(line) + "\n";
      }
    }
    footer += "\n";
  }
  return footer + "Example:\n  " + command.example;
}

// One config serves every command, so a key is known if any command has it.
std::vector<Parameter> settings_of(const std::vector<BoundCommand>& commands) {
  std::vector<Parameter> settings;
  for (const BoundCommand& command : commands) {
    for (const auto& [parameter, option] : command.parameters) {
      if (parameter.is_setting) settings.push_back(parameter);
    }
  }
  return settings;
}

void give_typed_values(const BoundParameters& parameters, Invocation& invocation) {
  for (const auto& [parameter, option] : parameters) {
    invocation.parameters.push_back(parameter);
    for (std::string text : option->results()) {
      if (parameter.value.placeholder.empty() && text.empty()) text = "true";
      give(parameter, text, option->get_name());
      invocation.typed[parameter.name].push_back(text);
    }
  }
}

// A mistyped command or flag is answered with the nearest one.
void refuse_leftovers(const CLI::App& app, const std::string& path) {
  for (const CLI::App* chosen : app.get_subcommands()) {
    refuse_leftovers(*chosen, path + " " + chosen->get_name());
  }
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    std::vector<std::string> known;
    std::string what = "flag";
    if (word.starts_with('-')) {
      for (const CLI::Option* option : app.get_options()) {
        if (!option->get_positional()) known.push_back(option->get_name());
      }
    } else {
      for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
      what = "command";
    }
    const std::string help = "see `" + path + " --help`";
    if (known.empty()) throw Error("unexpected argument \"" + word + "\"", {help});
    throw Error("unknown " + what + " \"" + word + "\"",
                {suggest(word.substr(0, word.find('=')), known), help});
  }
}

// A command with the argument "command" gets the words after "--" exactly as they were typed; the
// parser would split one such as "[a,b]". Returns how many words are left to parse.
int give_trailing_words(int argc, const char* const* argv,
                        const std::vector<BoundCommand>& commands) {
  const std::vector<std::string> words(argv, argv + argc);
  const auto dashes = std::ranges::find(words, "--");
  if (dashes == words.end()) return argc;
  const std::string typed = join(std::span(words.begin() + 1, dashes), " ") + " ";
  for (const BoundCommand& bound : commands) {
    if (!typed.starts_with(bound.command.name + " ")) continue;
    for (const Parameter& parameter : bound.command.parameters) {
      if (parameter.name != "command") continue;
      std::for_each(dashes + 1, words.end(), parameter.value.take);
      return static_cast<int>(dashes - words.begin());
    }
  }
  return argc;
}

// `assay cache` is `assay cache show`.
std::vector<const char*> with_default_command(std::vector<const char*> words,
                                              const std::vector<Command>& all) {
  const std::string_view next = words.size() > 2 ? words[2] : "-";
  if (words.size() < 2 || !next.starts_with('-') || next == "-h" || next == "--help") return words;
  const std::string group = std::string(words[1]) + " ";
  for (const Command& command : all) {
    if (command.is_default && command.name.starts_with(group))
      words.insert(words.begin() + 2, &command.name[group.size()]);
  }
  return words;
}

ExitStatus parse_and_run(int argc, const char* const* argv, const Registry& registry,
                         Console& console) {
  Invocation invocation{.registry = registry, .console = console};
  invocation.context.cache_folder = cache_folder();
  invocation.context.notify = [&](const std::string& message) { console.notice(message); };
  invocation.context.inform = [&](const std::string& message) { console.inform(message); };
  invocation.context.progress = [&](std::string_view work, std::size_t done, std::size_t total) {
    console.progress(work, done, total);
  };
  invocation.run_words = [&](const std::vector<std::string>& words) {
    std::vector<const char*> arguments;
    arguments.reserve(words.size());
    for (const std::string& word : words) arguments.push_back(word.c_str());
    return parse_and_run(static_cast<int>(arguments.size()), arguments.data(), registry, console);
  };
  Path& config_file = invocation.config_file;

  CLI::App program(program_summary, "assay");
  program.set_version_flag("--version", "assay " + std::string(version()));
  program.get_formatter()->column_width(32);
  program.allow_extras()->require_subcommand(0, 1);
  program.footer(std::string("`assay COMMAND --help` says more.\n\nExample:\n  ") +
                 program_example);
  std::vector<BoundCommand> commands;
  const std::vector<Command> all = all_commands();
  for (const Command& command : all) {
    BoundCommand& bound =
        commands.emplace_back(BoundCommand{command, add_command(program, command, all)});
    bound.app->footer(footer_of(command, registry));
    add_parameters(*bound.app, command.parameters, "Options", bound.parameters);
    add_parameters(*bound.app, general_parameters(console, config_file), "Options",
                   bound.parameters);
    add_parameters(*bound.app, limit_parameters(invocation.context.limits), "Reading",
                   bound.parameters);
  }
  try {
    const std::vector<const char*> words = with_default_command({argv, argv + argc}, all);
    program.parse(give_trailing_words(static_cast<int>(words.size()), words.data(), commands),
                  words.data());
  } catch (const CLI::ParseError& fault) {
    if (fault.get_exit_code() == 0) {
      std::ostringstream help;
      program.exit(fault, help);
      console.write(help.str());
      return ExitStatus::ok;
    }
    refuse_leftovers(program, "assay");
    for (const CLI::App* group : program.get_subcommands()) {
      if (group->get_require_subcommand_min() == 0 || !group->get_subcommands().empty()) continue;
      throw Error("`assay " + group->get_name() +
                  "` needs one of: " + commands_in_group(group->get_name(), all));
    }
    throw Error(fault.what(), {"--help lists the arguments and gives an example"});
  }
  refuse_leftovers(program, "assay");

  for (const BoundCommand& chosen : commands) {
    if (!chosen.app->parsed()) continue;
    give_typed_values(chosen.parameters, invocation);
    if (config_file.empty()) config_file = environment("ASSAY_CONFIG").value_or("");
    if (config_file.empty() && std::filesystem::exists(usual_config)) config_file = usual_config;
    invocation.all_settings = settings_of(commands);
    if (!config_file.empty() && chosen.command.reads_config) {
      invocation.config = Config(config_file, config_keys(invocation.all_settings), registry,
                                 invocation.context.limits);
    }
    for (const auto& [parameter, option] : chosen.parameters) {
      if (parameter.is_setting && option->empty())
        give_from_surroundings(parameter, invocation.config);
    }
    return chosen.command.run(invocation);
  }
  std::fputs(program.help().c_str(), stderr);
  return ExitStatus::failed;
}

}  // namespace
}  // namespace assay::cli

int assay::run_command_line(int argc, const char* const* argv, const Registry& registry) {
  // A closed pipe and a file-size limit become errors of the write that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  forget_inputs();
  cli::Console console;
  try {
    return static_cast<int>(cli::parse_and_run(argc, argv, registry, console));
  } catch (const Error& error) {
    console.error(error);
  } catch (const std::filesystem::filesystem_error& fault) {
    console.error(file_error(fault.path1(), "use it", fault.code().value()));
  } catch (const std::bad_alloc&) {
    console.error(Error("out of memory", {"try fewer cases with --limit or --shard"}));
  } catch (const std::exception& fault) {
    console.error(Error(fault.what(), {"this is a fault in assay; please report it"}));
  }
  return static_cast<int>(cli::ExitStatus::failed);
}
