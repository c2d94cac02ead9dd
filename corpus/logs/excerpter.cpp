#include "corpus/logs/excerpter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/limits.h"
#include "support/text/text.h"

namespace assay {

Excerpter::Excerpter(std::size_t budget)
    : budget_(std::clamp<std::size_t>(budget, 160, 1024 * mebibyte)),
      room_(mebibyte + 2 * sizeof(HeldLine) * budget_),
      splitter_(budget_, [this](std::string_view text) { take(text); }) {
  texts_.reserve(mebibyte / 4);
  lines_.reserve(4096);
}

void Excerpter::take(std::string_view text) {
  const StepMark mark = step_mark(text);
  if (mark == StepMark::timer) {
    follow_timer(text);
  } else if (mark != StepMark::none) {
    follow(mark);
  }
  if (is_section_marker(text)) return;
  has_cuts_ = has_cuts_ || is_cut_mark(text);

  const bool too_long = text.size() > 2 * budget_;
  if (too_long) find_rare_signals();
  HeldLine& line = lines_.emplace_back();
  line.number = total_++;
  line.offset = texts_.size();
  line.outcome = in_clean_up_ ? Outcome::clean_up : Outcome::open;
  if (too_long) {
    // Still too long to be shown whole, so it cannot pass for a line that fits.
    texts_.append(shorten_line(text, 2 * budget_));
    set_signal(line, signal_of(text));
    sifted_ = total_;
  } else {
    texts_.append(text);
  }
  line.size = texts_.size() - line.offset;
  if (mark == StepMark::command_passed || mark == StepMark::command_failed) {
    close_step(Outcome::succeeded);
    timer_.clear();
    has_statuses_ = true;
  }
  const std::size_t held = texts_.size() + lines_.size() * sizeof(HeldLine);
  if (held > room_) forget_lines();
}

void Excerpter::follow(StepMark mark) {
  if (mark == StepMark::report) mark = any_failed_ ? StepMark::clean_up : StepMark::step;
  switch (mark) {
    case StepMark::step:
      close_step();
      in_clean_up_ = false;
      break;
    case StepMark::clean_up:
      in_clean_up_ = true;
      clean_up_start_ = total_;
      break;
    case StepMark::step_failed:
      if (in_clean_up_ && any_failed_) break;
      if (in_clean_up_) {
        // Nothing else is marked as failed, so this may be what failed the job.
        for (HeldLine& line : lines_from(clean_up_start_)) {
          line.outcome = Outcome::open;
        }
      }
      [[fallthrough]];
    case StepMark::command_failed:
    case StepMark::job_failed:
      step_failed_ = any_failed_ = true;
      [[fallthrough]];
    default:
      in_clean_up_ = false;
  }
}

// A script may start timers of its own, which are no steps.
void Excerpter::follow_timer(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() < 3) return;
  if (parts[1] == "start" && timer_.empty()) {
    timer_ = parts[2];
    follow(StepMark::step);
  } else if (parts[1] == "end" && parts[2] == timer_) {
    timer_.clear();
  }
}

std::span<Excerpter::HeldLine> Excerpter::lines_from(std::size_t number) {
  return {std::ranges::lower_bound(lines_, number, {}, &HeldLine::number), lines_.end()};
}

void Excerpter::close_step(Outcome unless_failed) {
  for (HeldLine& line : lines_from(step_start_)) {
    if (line.outcome == Outcome::open) {
      line.outcome = step_failed_ ? Outcome::failed : unless_failed;
    }
  }
  step_start_ = total_;
  step_failed_ = false;
}

// One search runs over all the new lines, which lie end to end.
void Excerpter::find_rare_signals() {
  const std::span<HeldLine> lines = lines_from(std::exchange(sifted_, total_));
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::size_t found = find_rare_signal(texts_, line->offset);
    if (found == std::string_view::npos) break;
    while (line->offset + line->size <= found) ++line;
    set_signal(*line, signal_of(text_of(*line)));
  }
}

// A retry excuses the failure just before it. If the last try fails too, its own error follows.
void Excerpter::set_signal(HeldLine& line, Signal signal) {
  line.signal = LazySignal(signal);
  if (signal != Signal::retry) return;
  for (HeldLine& above : lines_from(line.number - std::min<std::size_t>(line.number, 2))) {
    if (above.number == line.number) break;
    if (above.signal.is_specific(text_of(above))) above.signal = LazySignal(Signal::warning);
  }
}

template <typename Wanted>
std::vector<NumberedLine> Excerpter::lines_where(Wanted wanted) const {
  std::vector<NumberedLine> lines(std::ranges::count_if(lines_, wanted));
  auto next = lines.begin();
  for (const HeldLine& line : lines_) {
    if (!wanted(line)) continue;
    next->number = line.number;
    next->text = text_of(line);
    next++->signal = line.signal;
  }
  return lines;
}

// Nothing if the lines do not fit the budget.
template <typename Wanted>
std::optional<std::string> Excerpter::render_whole(Wanted wanted) const {
  std::size_t bytes = 0;
  for (const HeldLine& line : lines_) {
    if (wanted(line)) bytes += line.size + 1;
    if (bytes > budget_) return std::nullopt;
  }
  std::string text = render_lines(lines_where(wanted), total_, budget_);
  if (text.size() > budget_) return std::nullopt;
  return text;
}

// The step in hand may yet pass or fail, so what either end would show is kept, with room to spare.
void Excerpter::forget_lines() {
  find_rare_signals();
  std::vector<std::size_t> kept;
  const auto keep = [&](Outcome outcome) {
    const auto lines = lines_where([&](const HeldLine& line) { return line.outcome == outcome; });
    for (const NumberedLine& line : choose_lines(lines, 2 * budget_)) kept.push_back(line.number);
    std::size_t bytes = 0;
    for (auto line = lines.rbegin(); line != lines.rend() && bytes <= budget_; ++line) {
      kept.push_back(line->number);
      bytes += std::min(line->text.size(), line_allowance(budget_)) + 1;
    }
  };
  for (const Outcome outcome :
       {Outcome::open, Outcome::passed, Outcome::succeeded, Outcome::failed, Outcome::clean_up}) {
    keep(outcome);
  }
  std::ranges::sort(kept);

  std::string texts;
  std::vector<HeldLine> lines;
  auto next = kept.begin();
  for (HeldLine line : lines_) {
    while (next != kept.end() && *next < line.number) ++next;
    if (next == kept.end() || *next != line.number) continue;
    const std::size_t offset = std::exchange(line.offset, texts.size());
    texts.append(texts_, offset, line.size);
    lines.push_back(line);
  }
  // Assigned, not moved, so that the room is not allocated again.
  texts_.assign(texts);
  lines_.assign(lines.begin(), lines.end());
  room_ = std::max(room_, 2 * (texts_.size() + lines_.size() * sizeof(HeldLine)));
}

Excerpt Excerpter::finish() {
  splitter_.finish();
  find_rare_signals();
  close_step();
  // A step such as `exit $STATUS` fails for what an earlier one did.
  const auto speaks = [&](const HeldLine& line) {
    const std::string_view text = text_of(line);
    return line.outcome == Outcome::failed && !text.empty() && !echoes_a_command(text) &&
           step_mark(text) != StepMark::command_failed;
  };
  const bool failure_speaks = std::ranges::any_of(lines_, speaks);
  const bool is_all_clean_up = std::ranges::all_of(
      lines_, [](const HeldLine& line) { return line.outcome == Outcome::clean_up; });
  const auto telling = [&](const HeldLine& line) {
    return failure_speaks ? line.outcome == Outcome::failed
                          : is_all_clean_up || line.outcome != Outcome::clean_up;
  };
  const std::vector<NumberedLine> lines = lines_where(telling);
  Excerpt excerpt{.failed = any_failed_,
                  .specific = std::ranges::any_of(lines, &NumberedLine::is_specific)};

  // Where there is room, the steps after the failure stay, and so do those before it if the
  // failed step explains nothing. Neither does where the log says which commands failed. An excerpt
  // stays as it is.
  const std::size_t start = excerpt.specific ? lines.front().number : 0;
  const auto wider = [&](const HeldLine& line) {
    return has_cuts_ || telling(line) ||
           (!has_statuses_ && line.outcome == Outcome::passed && line.number >= start);
  };
  std::optional<std::string> whole;
  if (std::ranges::any_of(lines_, wider)) whole = render_whole(wider);
  if (!whole) whole = render_whole(telling);
  excerpt.text = whole
                     ? std::move(*whole)
                     : render_lines(choose_lines(lines, budget_), total_, line_allowance(budget_));
  return excerpt;
}

}  // namespace assay
