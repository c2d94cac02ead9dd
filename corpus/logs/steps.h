#pragma once

#include <string_view>

namespace assay {

// What a cleaned line says about the steps of a job.
enum class StepMark {
  none,
  step,            // A step begins.
  report,          // A step begins that only publishes results: clean-up, once another has failed.
  clean_up,        // Clean-up begins.
  clean_up_end,    // What follows is about the job again.
  step_failed,     // The step in hand failed.
  command_passed,  // It ends a command, with status 0.
  command_failed,  // It ends a command, with another.
  timer,           // Travis starts or stops the timer of a command.
  job_failed,      // The last step that was not clean-up failed.
};

StepMark step_mark(std::string_view line);

// GitLab's "section_start:" and Travis's "travis_fold:" and the like, which a terminal does not
// show.
bool is_section_marker(std::string_view line);

// The same as `step_mark` for the name of a step, as in a GitHub Actions log zip.
StepMark named_step_mark(std::string_view name);

}  // namespace assay
