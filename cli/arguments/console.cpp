#include "cli/arguments/console.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "harness/report/numbers.h"
#include "support/io/environment.h"
#include "support/json/json_writer.h"
#include "support/text/display.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

constexpr int json_format = 1;
constexpr std::chrono::milliseconds redraw_interval(100);

bool is_terminal(int stream) { return ::isatty(stream) != 0 && environment("TERM") != "dumb"; }
bool takes_colour(int stream) { return is_terminal(stream) && !environment("NO_COLOR"); }

// The next file opened would take a closed stream's number, and get what is meant for the stream.
// Opened the wrong way round, it still cannot be used.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string bar_of(std::size_t done, std::size_t total) {
  constexpr std::size_t length = 20;
  std::string bar;
  for (std::size_t at = 0; at < length; ++at) bar += at < done * length / total ? "█" : "·";
  return bar;
}

}  // namespace

Console::Console()
    : colour_out_(takes_colour(STDOUT_FILENO)),
      colour_errors_(takes_colour(STDERR_FILENO)),
      draws_bars_(is_terminal(STDERR_FILENO)),
      in_ci_(environment("CI") || environment("GITHUB_ACTIONS") || environment("TF_BUILD") ||
             environment("TEAMCITY_VERSION")) {
  occupy_closed_streams();
}

void Console::write_errors(std::string text) const {
  const std::string shown = without_ci_commands(std::move(text), in_ci_);
  std::fwrite(shown.data(), 1, shown.size(), stderr);
}

void Console::erase_bar() {
  if (bar_visible_) write_errors("\r\x1b[K");
  bar_visible_ = false;
}

void Console::write(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader that has seen enough, such as `head`, is no fault.
  if (!written && errno != EPIPE) throw file_error("standard output", "write", errno);
}

Json json_output(const std::function<void(Json&)>& fill) {
  Json object{{"format", json_format}};
  fill(object);
  redact_keys_in(object);
  return object;
}

void Console::show_json(const std::function<void(Json&)>& fill) {
  write_pretty_json(json_output(fill), [&](std::string_view piece) { write_json(piece); });
}

void Console::write_json(std::string_view piece) {
  if (!in_ci_) return write(piece);
  std::string spelled(piece);
  for (std::size_t at = 0; (at = spelled.find("##", at)) != spelled.npos;)
    spelled.replace(at, 1, "\\u0023");
  write(spelled);
}

void Console::tell(const std::string& news) {
  const std::scoped_lock lock(mutex_);
  if (quiet) return;
  erase_bar();
  write_errors(printable(news) + "\n");
}

void Console::notice(const std::string& message) {
  tell(colour_errors_ ? "\x1b[33mwarning:\x1b[0m" : "warning:", message);
}

void Console::inform(const std::string& message) { tell("note:", message); }

void Console::tell(std::string_view kind, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (quiet || !noticed_.insert(message).second) return;
  erase_bar();
  write_errors(fmt::format("{} {}\n", kind, printable(message)));
}

void Console::error(const Error& error) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  write_errors(fmt::format(
      "{} {}\n", colour_errors_ ? "\x1b[1;31merror:\x1b[0m" : "error:", printable(error.what())));
  for (const std::string& hint : error.hints()) write_errors("  " + printable(hint) + "\n");
}

void Console::progress(std::string_view work, std::size_t done, std::size_t total) {
  if (!draws_bars_ || quiet) return;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  const bool is_new = work != work_.name || done < work_.done_at_start;
  if (is_new) work_ = {std::string(work), done, done, now};
  work_.done = std::max(work_.done, done);
  if (work_.done >= total) {
    erase_bar();
    work_ = {};
    return;
  }
  if (!is_new && now - drawn_ < redraw_interval) return;
  drawn_ = now;
  std::string line = fmt::format("{} {} {}/{}", fit(printable(work), 28), bar_of(work_.done, total),
                                 with_commas(work_.done), with_commas(total));
  const double seconds = std::chrono::duration<double>(now - work_.started).count();
  if (work_.done > work_.done_at_start && seconds > 0.5) {
    const double pace = seconds / static_cast<double>(work_.done - work_.done_at_start);
    line +=
        ", " + duration(std::max(1.0, pace * static_cast<double>(total - work_.done))) + " left";
  }
  write_errors("\r" + fit(line, terminal_columns() - 1) + "\x1b[K");
  bar_visible_ = true;
}

}  // namespace assay::cli
