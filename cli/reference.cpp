#include <nlohmann/json.hpp>

#include <memory>

#include "cli/commands.h"
#include "cli/reference/completion_scripts.h"
#include "cli/reference/man_page.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

ExitStatus print_reference(const std::string& text, Console& console) {
  if (console.json) {
    console.show_json([&](Json& object) { object["text"] = text; });
  } else {
    console.write(text);
  }
  return ExitStatus::ok;
}

Value program_name_value(std::string& field) {
  return {"NAME", [&field](const std::string& text) {
            const std::string lower = ascii_lower(text);
            if (text.empty() || text.starts_with('-') ||
                lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != lower.npos) {
              throw Error("takes a program's name, without its folder, not \"" + text + "\"");
            }
            field = text;
          }};
}

}  // namespace

Command completions_command() {
  using Writer = std::string (*)(const Outline&, const std::string&);
  struct CompletionFlags {
    Writer writer = nullptr;
    std::string program = "assay";
  };
  const auto flags = std::make_shared<CompletionFlags>();
  const std::vector<std::pair<std::string, Writer>> shells{
      {"bash", bash_completions}, {"zsh", zsh_completions}, {"fish", fish_completions}};
  return {
      .name = "completions",
      .summary = "Print a script that completes these commands in a shell",
      .example = "source <(assay completions bash)",
      .parameters = {required("shell", choice_value(flags->writer, shells), "Which shell"),
                     option("--name", program_name_value(flags->program),
                            "The program to complete (default assay)")},
      .run =
          [flags](Invocation& invocation) {
            return print_reference(
                flags->writer(outline_of_commands(all_commands(), invocation.registry),
                              flags->program),
                invocation.console);
          },
      .reads_config = false,
  };
}

Command manual_command() {
  return {
      .name = "manual",
      .summary = "Print the man page",
      .example = "assay manual | man -l -",
      .run =
          [](Invocation& invocation) {
            return print_reference(
                man_page(outline_of_commands(all_commands(), invocation.registry)),
                invocation.console);
          },
      .reads_config = false,
  };
}

}  // namespace assay::cli
