#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::flaky {

enum class FrameOwner : std::uint8_t {
  framework,  // The runner, the runtime, a dependency, or a function that only asserts.
  test,
  project,
};

// A line of a stack trace, without its line number, its address or its folders.
struct TraceFrame {
  std::string function;  // Empty if it has no name.
  std::string file;
  FrameOwner owner = FrameOwner::project;
  bool outermost_first = false;  // As Python lists them.
  std::string_view message;      // What follows on the line, as in "cart_test.go:12: got 3".
};

// Reads the frames of the JVM, .NET, JavaScript, Python, Ruby, PHP, Go, Rust and C++ from a trimmed
// line. `above` is the line before it, where Go and Rust name the function.
std::optional<TraceFrame> trace_frame(std::string_view line, std::string_view above);

}  // namespace assay::flaky
