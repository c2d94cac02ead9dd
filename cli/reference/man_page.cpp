#include "cli/reference/man_page.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"
#include "support/version.h"

namespace assay::cli {
namespace {

constexpr const char* man_page_text = R"roff(.TH ASSAY 1 "" "assay {version}" "User Commands"
.nh
.ad l
.SH NAME
assay \- tells you which text classifier to trust
.SH SYNOPSIS
.B assay
.I COMMAND
.RI [ OPTION ]...
.RI [ ARGUMENT ]...
.SH DESCRIPTION
.B assay
runs classifiers over labelled cases, and reports accuracy, precision, recall, F1, confusion and
calibration, with error bars.
It stores each run, so that a later one can be compared with it or gated on it.
It also finds flaky CI jobs and flaky tests.
.PP
With no arguments,
.B assay eval
compares the built-in classifiers on the built-in corpus of CI logs.
.SH OPTIONS
Every command takes these, but for
.BR \-\-version ,
which stands alone.
{options}.SH COMMANDS
{commands}.SH CLASSIFIERS
A SPEC is KIND[:TARGET][,KEY=VALUE]..., or a name from assay.toml.
{kinds}.SH EXIT STATUS
.TP
.B 0
The job was done.
.TP
.B 1
Something was found: a failed gate, a new regression, a flaky case, a leak.
.TP
.B 2
The job could not be done.
.SH ENVIRONMENT
Where a flag's entry names a variable and a key, the flag comes first, then the variable, then the
key in assay.toml.
.TP
.B ASSAY_CONFIG
The settings file, unless
.B \-\-config
names one.
.TP
.B ASSAY_CACHE_DIR
The cache folder, in place of $XDG_CACHE_HOME/assay.
.SH FILES
.TP
.I assay.toml
Settings, read from the current folder.
.B assay init
writes one to start from.
.TP
.I results/
Stored runs.
.TP
.I \(ti/.cache/assay/
Downloaded models and corpora, and the replies of models.
)roff";

// Roff would make typographic dashes and quotes, which cannot be pasted into a shell.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '"':
        escaped += "\\(dq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string roff_heading(const ParameterOutline& parameter) {
  std::vector<std::string> parts;
  if (!parameter.names.empty()) {
    parts.push_back("\\fB" + roff_text(join(parameter.names, ", ")) + "\\fR");
  }
  if (!parameter.placeholder.empty()) {
    parts.push_back("\\fI" + roff_text(parameter.placeholder) + "\\fR");
  }
  return join(parts, " ");
}

std::string roff_entries(const std::vector<ParameterOutline>& parameters) {
  std::string entries;
  for (const ParameterOutline& parameter : parameters) {
    // Here the kinds of classifier have a section of their own.
    std::string help = parameter.help;
    if (help.ends_with("see below")) help.replace(help.rfind(' '), help.npos, " CLASSIFIERS");
    entries += fmt::format(".TP\n{}\n{}\n", roff_heading(parameter), roff_text(help));
    if (parameter.key.empty()) continue;
    entries += fmt::format(".br\n({}, {})\n", parameter.variable, parameter.key);
  }
  return entries;
}

std::string roff_section(const CommandOutline& command) {
  std::string usage = fmt::format("\\fBassay {}\\fR [\\fIOPTION\\fR]...", roff_text(command.name));
  for (const ParameterOutline& flag : command.flags) {
    if (flag.required) usage += " " + roff_heading(flag);
  }
  for (const ParameterOutline& argument : command.arguments) {
    usage += argument.required ? " " + roff_heading(argument) : " [" + roff_heading(argument) + "]";
  }
  return fmt::format(".SS assay {}\n{}.\n.PP\n{}\n{}{}.PP\nExample:\n.RS\n{}\n.RE\n",
                     roff_text(command.name), roff_text(command.summary), usage,
                     roff_entries(command.arguments), roff_entries(command.flags),
                     roff_text(command.example));
}

}  // namespace

std::string man_page(const Outline& outline) {
  std::string commands;
  for (const CommandOutline& command : outline.commands) {
    if (command.runs) commands += roff_section(command);
  }
  std::string kinds;
  for (const std::string_view line : outline.spec_usage) {
    // A wide gap parts a kind's form from its meaning.
    const std::size_t gap = std::min(line.find("  "), line.size());
    kinds += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_text(line.substr(0, gap)),
                         roff_text(trim(line.substr(gap))));
  }
  const std::string options = roff_entries(outline.general_flags) +
                              roff_entries(outline.all_flags(outline.commands.front()));
  return fmt::format(fmt::runtime(man_page_text), fmt::arg("version", version()),
                     fmt::arg("options", options), fmt::arg("commands", commands),
                     fmt::arg("kinds", kinds));
}

}  // namespace assay::cli
