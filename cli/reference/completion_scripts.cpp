#include "cli/reference/completion_scripts.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"

namespace assay::cli {
namespace {

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// "/corpus/audit", which the scripts build up from the words typed.
std::string route_to(const CommandOutline& command) {
  std::string route = command.name.empty() ? "" : "/" + command.name;
  std::ranges::replace(route, ' ', '/');
  return route;
}

std::string all_routes(const Outline& outline, std::string_view separator) {
  std::vector<std::string> routes;
  for (const CommandOutline& command : outline.commands) {
    if (!command.name.empty()) routes.push_back(route_to(command));
  }
  return join(routes, separator);
}

// Readline splits a word at "=". With no reply and `-o default`, it completes files itself.
constexpr const char* bash_script = R"sh(# Written by `{program} completions bash`.
_{program}() {{
  local word=$2 flag=$3 route='' flags='' words='' files='' go_on='' at
  if [[ $flag == = ]]; then
    flag=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  for ((at = 1; at < COMP_CWORD; at++)); do
    case $route/${{COMP_WORDS[at]}} in
      {routes}) route+=/${{COMP_WORDS[at]}} ;;
      *) break ;;
    esac
  done
  case $route in
{cases}  esac
  if [[ $word == -* || -z $words$files ]]; then words=$flags files=''; fi
  COMPREPLY=()
  local found
  while IFS= read -r found; do COMPREPLY+=("$found"); done < <(compgen -W "$words" -- "$word")
  if [[ -n $files && ${{#COMPREPLY[@]}} -gt 0 ]]; then
    compopt -o filenames
    while IFS= read -r found; do COMPREPLY+=("$found"); done < <(compgen -f -- "$word")
  elif [[ -n $files ]]; then
    compopt -o default
  elif [[ -n $go_on ]]; then
    compopt -o nospace
  fi
}}
complete -F _{program} {program}
)sh";

std::string bash_offer(const Offer& offer) {
  return fmt::format("words='{}' files={}{}", join(offer.words, " "), offer.files ? "yes" : "''",
                     offer.words_go_on ? " go_on=yes" : "");
}

std::string bash_case(const Outline& outline, const CommandOutline& command) {
  std::vector<std::string> names;
  std::string values;
  for (const ParameterOutline& flag : outline.all_flags(command)) {
    names.insert(names.end(), flag.names.begin(), flag.names.end());
    if (!flag.needs_value()) continue;
    values += fmt::format("        {}) flags='' {} ;;\n", join(flag.names, " | "),
                          bash_offer(flag.offer));
  }
  Offer next = argument_offer(command);
  for (const CommandOutline& child : outline.below(command)) {
    next.words.push_back(child.last_word());
  }
  return fmt::format(
      "    '{}')\n      flags='{}'\n      case $flag in\n{}        *) {} ;;\n      esac\n      "
      ";;\n",
      route_to(command), join(names, " "), values, bash_offer(next));
}

// The last lines let it be either sourced or found in $fpath.
constexpr const char* zsh_script = R"sh(#compdef {program}
# Written by `{program} completions zsh`.
_{program}() {{
  local route=''
  while ((CURRENT > 2)); do
    case $route/$words[2] in
      {routes}) route+=/$words[2] ;;
      *) break ;;
    esac
    shift words
    ((CURRENT--))
  done
  case $route in
{cases}  esac
}}
if [[ $funcstack[1] == _{program} ]]; then
  _{program} "$@"
else
  compdef _{program} {program}
fi
)sh";

std::string zsh_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string zsh_offer(const Offer& offer) {
  const std::string words = join(offer.words, " ");
  if (words.empty()) return offer.files ? "_files" : " ";
  if (offer.files) return fmt::format("{{compadd {}; _files}}", words);
  return offer.words_go_on ? fmt::format("{{compadd -S '' {}}}", words) : "(" + words + ")";
}

std::string zsh_flag(const ParameterOutline& flag, const std::string& name) {
  std::string text = (flag.repeatable ? "*" : "") + name;
  if (!flag.placeholder.empty()) text += name.starts_with("--") ? "=" : "+";
  text += "[" + with_backslashes(flag.help, "[]") + "]";
  if (flag.placeholder.empty()) return text;
  return fmt::format("{}{}{}:{}", text, flag.may_be_bare ? "::" : ":",
                     with_backslashes(flag.placeholder, ":"), zsh_offer(flag.offer));
}

std::string zsh_case(const Outline& outline, const CommandOutline& command) {
  std::vector<std::string> words{"_arguments -S"};
  for (const ParameterOutline& flag : outline.all_flags(command)) {
    for (const std::string& name : flag.names) words.push_back(zsh_quoted(zsh_flag(flag, name)));
  }
  std::string children;
  for (const CommandOutline& child : outline.below(command)) {
    children +=
        fmt::format("{}\\:\"{}\" ", child.last_word(), with_backslashes(child.summary, "\"$`"));
  }
  if (!children.empty()) {
    words.push_back(zsh_quoted("1:command:((" + children + "))"));
  } else if (!command.arguments.empty()) {
    words.push_back(zsh_quoted("*:argument:" + zsh_offer(argument_offer(command))));
  }
  return fmt::format("    '{}')\n      {}\n      ;;\n", route_to(command),
                     join(words, " \\\n        "));
}

constexpr const char* fish_script = R"sh(# Written by `{program} completions fish`.
function __{program}_at
    set -l route ''
    for word in (commandline -opc)[2..-1]
        contains -- "$route/$word" {routes}; or break
        set route "$route/$word"
    end
    test "$route" = "$argv[1]"
end
complete -c {program} -e
complete -c {program} -f
{cases})sh";

std::string fish_offer(const Offer& offer) {
  const std::string files = offer.files ? " -F" : " -f";
  return offer.words.empty() ? files : files + " -a '" + join(offer.words, " ") + "'";
}

std::string fish_case(const Outline& outline, const CommandOutline& command,
                      const std::string& program) {
  std::string lines;
  const auto add = [&](const std::string& what, const std::string& help) {
    lines += fmt::format("complete -c {0} -n '__{0}_at {1}'{2} -d '{3}'\n", program,
                         route_to(command), what, with_backslashes(help, "'"));
  };
  for (const CommandOutline& child : outline.below(command)) {
    add(" -a " + child.last_word(), child.summary);
  }
  for (const ParameterOutline& flag : outline.all_flags(command)) {
    std::string what;
    for (const std::string& name : flag.names) {
      what += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    add(flag.needs_value() ? what + " -r" + fish_offer(flag.offer) : what, flag.help);
  }
  if (!command.arguments.empty()) add(fish_offer(argument_offer(command)), "");
  return lines;
}

std::string filled_script(const char* script, const std::string& program, const std::string& routes,
                          const std::string& cases) {
  return fmt::format(fmt::runtime(script), fmt::arg("program", program), fmt::arg("routes", routes),
                     fmt::arg("cases", cases));
}

}  // namespace

std::string bash_completions(const Outline& outline, const std::string& program) {
  std::string cases;
  for (const CommandOutline& command : outline.commands) cases += bash_case(outline, command);
  return filled_script(bash_script, program, all_routes(outline, " | "), cases);
}

std::string zsh_completions(const Outline& outline, const std::string& program) {
  std::string cases;
  for (const CommandOutline& command : outline.commands) cases += zsh_case(outline, command);
  return filled_script(zsh_script, program, all_routes(outline, " | "), cases);
}

std::string fish_completions(const Outline& outline, const std::string& program) {
  std::string cases;
  for (const CommandOutline& command : outline.commands) {
    cases += fish_case(outline, command, program);
  }
  return filled_script(fish_script, program, all_routes(outline, " "), cases);
}

}  // namespace assay::cli
