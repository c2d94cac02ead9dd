#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/descriptor.h"
#include "support/io/files.h"

namespace assay {

struct SubprocessOptions {
  std::vector<std::string> arguments;    // The first is the program, looked up in PATH.
  std::vector<std::string> environment;  // NAME=VALUE, over this process's own.
  Path folder;                           // Empty: this process's.
  bool show_errors = true;               // Whether its standard error is this process's.
};

// A running program, with pipes to its input and from its output that never block. It and
// everything that it started end with this object.
class Subprocess {
 public:
  explicit Subprocess(const SubprocessOptions& options);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  // Queues bytes for `exchange` to write.
  void send(std::string_view bytes) { unsent_ += bytes; }

  // The program sees the end of its input after what is queued.
  void end_input() { input_ends_ = true; }
  bool input_ended() const { return input_ends_; }

  // Whether the program has read everything that was sent.
  bool input_drained() const;

  // Writes and reads what it can, waiting at most `patience`. Returns the bytes read, which may be
  // none, or nothing once the output has ended.
  std::optional<std::string> exchange(std::chrono::milliseconds patience);

  // The exit status, or 128 plus the signal. A program still running after `patience` is killed.
  int finish(std::chrono::milliseconds patience);

 private:
  void write_some();

  pid_t pid_ = -1;
  int status_ = 0;
  Descriptor input_;
  Descriptor output_;
  std::string unsent_;
  std::size_t sent_ = 0;
  bool input_ends_ = false;
};

// What a short command prints, if it can be started and succeeds.
std::optional<std::string> output_of(const std::vector<std::string>& arguments);

}  // namespace assay
