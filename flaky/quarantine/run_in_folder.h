#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "support/io/subprocess.h"
#include "support/text/text.h"

namespace assay::flaky {

struct ShellResult {
  int status = 0;
  std::string output;  // Both streams.

  // Where programs say what went wrong.
  std::vector<std::string> last_lines() const {
    std::vector<std::string> lines;
    for (const std::string_view line : split(output, '\n')) {
      if (!trim(line).empty()) lines.emplace_back(utf8_prefix(trim(line), 300));
    }
    if (lines.size() > 6) lines.erase(lines.begin(), lines.end() - 6);
    return lines;
  }
};

// The shell reads `command`, and passes `arguments` on to it as they are.
inline ShellResult run_in_folder(const Path& folder, const std::string& command,
                                 const std::vector<std::string>& arguments,
                                 const std::vector<std::string>& variables, double seconds) {
  std::vector<std::string> words{"sh", "-c", "exec 2>&1; " + std::string(trim(command)) + " \"$@\"",
                                 "sh"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  Subprocess program({.arguments = words, .environment = variables, .folder = folder});
  program.end_input();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  ShellResult result;
  while (const auto bytes = program.exchange(std::chrono::milliseconds(200))) {
    result.output += *bytes;
    if (std::chrono::steady_clock::now() > deadline) {
      result.output += "\nit was stopped, for taking longer than --runner-timeout";
      result.status = program.finish(std::chrono::milliseconds(0));
      return result;
    }
  }
  result.status = program.finish(std::chrono::seconds(10));
  return result;
}

}  // namespace assay::flaky
