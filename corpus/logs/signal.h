#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

// What a cleaned line tells about why a job failed.
enum class Signal : std::uint8_t {
  none,
  command,  // The echo of a command.
  hint,     // Tells how the tests were ordered.
  warning,  // Trouble that the job may have got past.
  retry,    // Says that what just failed is tried again.
  generic,  // Says only that something failed: an exit code, a count of failures.
  failure,  // Says what failed: an assertion, an exception, a compiler's error.
  cause,    // Names trouble outside the code: a full disk, a refused connection, a data race.
};

constexpr bool is_specific(Signal signal) { return signal >= Signal::failure; }

constexpr bool is_rare(Signal signal) {
  return signal == Signal::cause || signal == Signal::hint || signal == Signal::retry;
}

Signal signal_of(std::string_view line);

// Whether the signal is `command`.
bool echoes_a_command(std::string_view line);

// Far quicker than `signal_of`. False only if the signal is not `failure`.
bool may_name_a_failure(std::string_view line);

// Quicker still, and for many lines at once. A line with a rare signal holds a place that it finds.
std::size_t find_rare_signal(std::string_view lines, std::size_t from = 0);

// Whether it reports a test that passed, was skipped or is starting, whatever its name.
bool tells_of_a_pass(std::string_view line);

// `line` within `bytes` (at least 48): its start, its end, and any failure named between them.
std::string shorten_line(std::string_view line, std::size_t bytes);

}  // namespace assay
