#pragma once

#include <cstdint>
#include <string_view>

#include "corpus/logs/signal.h"

namespace assay {

// A line's signal, worked out only as far as it is asked about: of most lines of a long log,
// nothing is ever asked. Each call is given the same line.
class LazySignal {
 public:
  // For a line in which `find_rare_signal` finds nothing.
  LazySignal() = default;
  explicit LazySignal(Signal known) : signal_(known), doubt_(Doubt::none) {}

  // Quick, and wrong only in saying yes.
  bool may_be(Signal wanted, std::string_view line) const {
    if (doubt_ == Doubt::none) return signal_ == wanted;
    if (wanted == Signal::command) return echoes_a_command(line);
    if (wanted != Signal::failure) return !is_rare(wanted);
    if (doubt_ == Doubt::unread) {
      doubt_ = may_name_a_failure(line) ? Doubt::may_be_failure : Doubt::no_failure;
    }
    return doubt_ == Doubt::may_be_failure;
  }

  bool is(Signal wanted, std::string_view line) const {
    if (!may_be(wanted, line)) return false;
    if (doubt_ != Doubt::none) signal_ = signal_of(line);
    doubt_ = Doubt::none;
    return signal_ == wanted;
  }

  bool is_specific(std::string_view line) const {
    return is(Signal::cause, line) || is(Signal::failure, line);
  }

 private:
  enum class Doubt : std::uint8_t { unread, may_be_failure, no_failure, none };

  mutable Signal signal_ = Signal::none;
  mutable Doubt doubt_ = Doubt::unread;
};

}  // namespace assay
