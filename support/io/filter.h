#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "support/io/subprocess.h"

namespace assay {

// What a program prints for `input`, if it succeeds within `patience`. Throws if it cannot start.
inline std::optional<std::string> filter_through(const SubprocessOptions& options,
                                                 std::string_view input,
                                                 std::chrono::seconds patience) {
  Subprocess program(options);
  program.send(input);
  program.end_input();
  std::string output;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (const std::optional<std::string> bytes = program.exchange(patience)) {
    if (std::chrono::steady_clock::now() > deadline) return std::nullopt;
    output += *bytes;
  }
  if (program.finish(patience) != 0) return std::nullopt;
  return output;
}

}  // namespace assay
