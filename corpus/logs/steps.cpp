#include "corpus/logs/steps.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>

#include "corpus/logs/opens_with.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct Opening {
  std::string_view text;
  StepMark mark;
};

constexpr auto line_openings = std::to_array<Opening>({
    // GitHub Actions
    {"##[group]Post ", StepMark::clean_up},
    {"Post job cleanup", StepMark::clean_up},
    {"Post Run ", StepMark::clean_up},
    {"Cleaning up orphan processes", StepMark::clean_up},
    {"Stop and remove container", StepMark::clean_up},
    {"##[error]", StepMark::step_failed},
    {"Error: Process completed with exit code", StepMark::step_failed},
    // GitLab, by the titles of its sections, which survive copying from a browser
    {"Getting source from Git repository", StepMark::step},
    {"Executing \"step_script\"", StepMark::step},
    {"Uploading artifacts for successful job", StepMark::step},
    {"Running after_script", StepMark::clean_up},
    {"Running after script", StepMark::clean_up},
    {"Saving cache for failed job", StepMark::clean_up},
    {"Uploading artifacts for failed job", StepMark::clean_up},
    {"Cleaning up file based variables", StepMark::clean_up},
    {"Cleaning up project directory", StepMark::clean_up},
    {"ERROR: Job failed", StepMark::job_failed},
    // Jenkins reports a failure only at the end, and parallel stages mix, so stages are not steps
    {"[Pipeline] { (Declarative: Post Actions)", StepMark::clean_up},
    {"[Pipeline] // stage", StepMark::clean_up_end},
    {"[Pipeline] End of Pipeline", StepMark::clean_up_end},
    // Travis
    {"travis_time:", StepMark::timer},
    {"No output has been received in the last", StepMark::step_failed},
    {"The job exceeded the maximum", StepMark::step_failed},
    // CircleCI
    {"#!/bin/bash -eo pipefail", StepMark::step},
    {"#!/bin/bash --login -eo pipefail", StepMark::step},
    {"#!/bin/sh -eo pipefail", StepMark::step},
    {"====>> ", StepMark::step},
    {"CircleCI received exit code 0", StepMark::command_passed},
    {"Exited with code ", StepMark::step_failed},
    {"Too long with no output", StepMark::step_failed},
    // Azure Pipelines, which marks errors as GitHub does
    {"##[section]Starting: Finalize Job", StepMark::clean_up},
    {"##[section]Starting: Post-job", StepMark::clean_up},
    {"##[section]Starting: Stop Containers", StepMark::clean_up},
    // Buildkite
    {"~~~ Uploading artifacts", StepMark::clean_up},
    {"🚨 Error: The command ", StepMark::job_failed},
    {"🚨 Error: ", StepMark::step_failed},
});

// Sections with other names are the user's own, inside a step.
constexpr auto section_openings = std::to_array<Opening>({
    {"get_sources", StepMark::step},
    {"step_script", StepMark::step},
    {"build_script", StepMark::step},
    {"upload_artifacts_on_success", StepMark::step},
    {"after_script", StepMark::clean_up},
    {"archive_cache_on_failure", StepMark::clean_up},
    {"upload_artifacts_on_failure", StepMark::clean_up},
    {"cleanup_file_variables", StepMark::clean_up},
});

constexpr auto reporting_words = std::to_array<std::string_view>(
    {"upload", "codecov", "coveralls", "reporter", "test-report", "test report", "junit-report",
     "publish-unit-test", "test results", "testresults", "publishbuildartifacts",
     "publishpipelineartifact", "slack", "notify", "docker logs", "compose logs", "compose down",
     "kubectl logs"});

// Nearly every line is turned away by its first two bytes.
constexpr std::size_t opening_slot(std::string_view text) {
  return (static_cast<unsigned char>(text[0]) * 31U + static_cast<unsigned char>(text[1])) % 4096;
}
constexpr auto opening_slots = [] {
  std::array<bool, 4096> slots{};
  for (const Opening& opening : line_openings) slots[opening_slot(opening.text)] = true;
  return slots;
}();

StepMark find_opening(std::string_view text, std::span<const Opening> openings) {
  const auto found = std::ranges::find_if(
      openings, [&](const Opening& opening) { return opens_with(text, opening.text); });
  return found == openings.end() ? StepMark::none : found->mark;
}

StepMark step_or_report(std::string_view title) {
  const std::string lower = ascii_lower(title);
  const auto occurs = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  return std::ranges::any_of(reporting_words, occurs) ? StepMark::report : StepMark::step;
}

// Travis quotes the command, which may have many lines, before its status.
StepMark status_mark(std::string_view line) {
  static const RE2 status(R"(" (?:failed and )?exited with (\d+)(?: during \w*)?\.$)", RE2::Latin1);
  int number = 0;
  if (line.find("exited with ") == std::string_view::npos ||
      !RE2::PartialMatch({line.data(), line.size()}, status, &number))
    return StepMark::none;
  return number == 0 ? StepMark::command_passed : StepMark::command_failed;
}

}  // namespace

StepMark step_mark(std::string_view line) {
  if (line.ends_with('.')) {
    if (const StepMark mark = status_mark(line); mark != StepMark::none) return mark;
  }
  if (opens_with(line, "section_start:")) {
    return find_opening(line.substr(line.rfind(':') + 1), section_openings);
  }
  if (line.size() < 2 || !opening_slots[opening_slot(line)]) return StepMark::none;
  if (opens_with(line, "##[group]Run ")) return step_or_report(line);
  const StepMark mark = find_opening(line, line_openings);
  if (mark != StepMark::none) return mark;
  if (opens_with(line, "##[section]Starting: ")) return step_or_report(line);
  if (!opens_with(line, "~~~ Running ") && !opens_with(line, "~~~ Preparing ")) return mark;
  const bool is_after = line.ends_with("pre-exit hook") || line.ends_with("post-command hook") ||
                        line.ends_with("-artifact hook");
  return is_after ? StepMark::clean_up : StepMark::step;
}

bool is_section_marker(std::string_view line) {
  return (opens_with(line, "section_start:") || opens_with(line, "section_end:") ||
          opens_with(line, "travis_time:") || opens_with(line, "travis_fold:")) &&
         line.find(' ') == std::string_view::npos;
}

StepMark named_step_mark(std::string_view name) {
  if (name.starts_with("Post ") || name == "Complete job" || name == "Stop containers") {
    return StepMark::clean_up;
  }
  return step_or_report(name);
}

}  // namespace assay
