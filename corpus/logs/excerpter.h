#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/logs/lazy_signal.h"
#include "corpus/logs/line_splitter.h"
#include "corpus/logs/steps.h"
#include "corpus/logs/window.h"

namespace assay {

struct Excerpt {
  std::string text;
  bool failed = false;    // The runner marked a step as failed.
  bool specific = false;  // A line says what failed.
};

// Reads one job's log front to back. Whenever the lines in hand fill a fixed room, it forgets
// those that no excerpt would show.
class Excerpter {
 public:
  explicit Excerpter(std::size_t budget);
  Excerpter(const Excerpter&) = delete;
  Excerpter& operator=(const Excerpter&) = delete;

  void feed(std::string_view bytes) { splitter_.feed(bytes); }
  Excerpt finish();

 private:
  // That of a line's step. `open` is for the step in hand, and for a log without steps.
  // One that `passed` was not said to fail; one that `succeeded` was said to end with status 0.
  enum class Outcome : std::uint8_t { open, passed, succeeded, failed, clean_up };

  struct HeldLine {
    std::size_t number;
    std::size_t offset;  // In `texts_`.
    std::size_t size;
    LazySignal signal;
    Outcome outcome;
  };

  void take(std::string_view text);
  void follow(StepMark mark);
  std::span<HeldLine> lines_from(std::size_t number);
  void follow_timer(std::string_view text);
  void close_step(Outcome unless_failed = Outcome::passed);
  std::string_view text_of(const HeldLine& line) const {
    return {texts_.data() + line.offset, line.size};
  }
  void find_rare_signals();
  void set_signal(HeldLine& line, Signal signal);
  void forget_lines();
  template <typename Wanted>
  std::vector<NumberedLine> lines_where(Wanted wanted) const;
  template <typename Wanted>
  std::optional<std::string> render_whole(Wanted wanted) const;

  std::size_t budget_;
  std::size_t room_;  // In bytes. Any log that fits the budget fits here.
  LineSplitter splitter_;
  std::string texts_;
  std::vector<HeldLine> lines_;
  std::size_t total_ = 0;
  std::size_t sifted_ = 0;  // Lines before this number have been searched for rare signals.
  std::size_t step_start_ = 0;
  std::size_t clean_up_start_ = 0;
  std::string timer_;  // Of the command in hand.
  bool in_clean_up_ = false;
  bool step_failed_ = false;
  bool any_failed_ = false;
  bool has_statuses_ = false;
  bool has_cuts_ = false;
};

}  // namespace assay
