#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "harness/report/screen.h"
#include "support/error.h"
#include "support/json/json.h"
#include "support/text/display.h"

namespace assay::cli {

// What `--json` prints, which `fill` gives its keys.
Json json_output(const std::function<void(Json&)>& fill);

// The program's two streams: results on standard output, and all else on standard error.
class Console {
 public:
  Console();

  bool json = false;
  bool quiet = false;

  // As JSON or for a terminal, by the `to_json` or `render` that goes with the result's type.
  template <typename Result>
  void show(const Result& result) {
    if (json) {
      show_json([&](Json& object) { to_json(object, result); });
    } else {
      Screen screen(colour_out_);
      render(result, screen);
      write(without_ci_commands(screen.text(), in_ci_));
    }
  }

  void show_json(const std::function<void(Json&)>& fill);

  // Part of a JSON text, spelled so that no CI system takes it for a command.
  void write_json(std::string_view piece);

  // To standard output, as it is.
  void write(std::string_view text);

  // How the work goes, where that is no warning.
  void tell(const std::string& news);

  // Each message is shown once.
  void notice(const std::string& message);
  void inform(const std::string& message);
  void error(const Error& error);
  void progress(std::string_view work, std::size_t done, std::size_t total);

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();
  void tell(std::string_view kind, const std::string& message);
  void write_errors(std::string text) const;

  bool colour_out_;
  bool colour_errors_;
  bool draws_bars_;
  bool in_ci_;
  std::mutex mutex_;
  std::set<std::string> noticed_;

  struct Work {
    std::string name;
    std::size_t done_at_start = 0;
    std::size_t done = 0;
    Clock::time_point started;
  };
  Work work_;
  Clock::time_point drawn_;
  bool bar_visible_ = false;
};

}  // namespace assay::cli
