#include "corpus/logs/window.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <optional>

#include "corpus/logs/opens_with.h"

namespace assay {
namespace {

constexpr std::size_t mark_bytes = 35;  // With a count of ten digits.

// Equal for lines that differ only in their numbers.
class LineShape {
 public:
  explicit LineShape(std::string_view text) {
    std::size_t size = 0;
    for (const char c : text.substr(0, bytes_.size())) {
      bytes_[size] = c;
      size += c >= '0' && c <= '9' ? 0 : 1;
    }
    size_ = size;
  }

  bool operator==(const LineShape& other) const { return view() == other.view(); }

 private:
  std::string_view view() const { return {bytes_.data(), size_}; }

  std::array<char, 160> bytes_{};
  std::size_t size_ = 0;
};

// Lines taken so far, and what they and the marks between them cost.
class Choice {
 public:
  Choice(std::span<const NumberedLine> lines, std::size_t budget)
      : lines_(lines), taken_(lines.size()), budget_(budget), limit_(budget) {}

  // What follows may spend this share of the budget, so that no one part crowds out the rest.
  void allow(double share) {
    limit_ = std::min(budget_, spent_ + static_cast<std::size_t>(share * budget_));
  }

  bool take(std::size_t at) {
    if (at >= lines_.size()) return false;
    if (taken_[at]) return true;
    // A line splits one cut in two, less those that it closes.
    const std::size_t cost = std::min(lines_[at].text.size(), line_allowance(budget_)) + 1;
    const std::size_t closed = (joins(at, at - 1) ? 1 : 0) + (joins(at, at + 1) ? 1 : 0);
    const std::size_t spent = spent_ + cost + mark_bytes - closed * mark_bytes;
    if (spent > std::max(limit_, spent_)) return false;
    spent_ = spent;
    taken_[at] = true;
    return true;
  }

  // Grows outwards from `at`, a line a side in turn.
  void take_around(std::size_t at, std::size_t before, std::size_t after) {
    if (!take(at)) return;
    for (std::size_t step = 1; step <= std::max(before, after); ++step) {
      if (step <= after && !take(at + step)) after = 0;
      if (step <= before && !take(at - step)) before = 0;
    }
  }

  // A message runs on, as a trace or a diff, until an empty line that no indented one follows.
  void take_message(std::size_t at, std::size_t most) {
    const auto is_indented = [&](std::size_t line) {
      return line < lines_.size() && lines_[line].text.find_first_of(" \t") == 0;
    };
    for (std::size_t next = at; next <= at + most && next < lines_.size(); ++next) {
      const std::string_view text = lines_[next].text;
      if ((text.empty() && !is_indented(next + 1)) || tells_of_a_pass(text) || !take(next)) return;
    }
  }

  std::vector<NumberedLine> lines() const {
    std::vector<NumberedLine> chosen;
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      if (taken_[at]) chosen.push_back(lines_[at]);
    }
    return chosen;
  }

 private:
  bool joins(std::size_t at, std::size_t other) const {
    if (other >= lines_.size() || !taken_[other]) return false;
    return lines_[std::max(at, other)].number == lines_[std::min(at, other)].number + 1;
  }

  std::span<const NumberedLine> lines_;
  std::vector<bool> taken_;
  std::size_t budget_;
  std::size_t limit_;
  std::size_t spent_ = mark_bytes;
};

// Where the last few unlike lines with this signal stand, last first.
std::vector<std::size_t> last_unlike(std::span<const NumberedLine> lines, Signal signal,
                                     std::size_t most) {
  std::vector<std::size_t> places;
  std::vector<LineShape> shapes;
  for (std::size_t at = lines.size(); at-- > 0 && places.size() < most;) {
    const NumberedLine& line = lines[at];
    if (!line.signal.may_be(signal, line.text)) continue;
    // The shape is the quicker to tell, and a log may hold one error a million times.
    const LineShape shape(line.text);
    if (std::ranges::find(shapes, shape) != shapes.end() || !line.is(signal)) continue;
    shapes.push_back(shape);
    places.push_back(at);
  }
  return places;
}

template <typename Wanted>
std::optional<std::size_t> find_last(std::span<const NumberedLine> lines, Wanted wanted) {
  for (std::size_t at = lines.size(); at-- > 0;) {
    if (std::invoke(wanted, lines[at])) return at;
  }
  return std::nullopt;
}

std::size_t find_anchor(std::span<const NumberedLine> lines) {
  if (const auto specific = find_last(lines, &NumberedLine::is_specific)) return *specific;
  const auto is_generic = [](const NumberedLine& line) { return line.is(Signal::generic); };
  return find_last(lines, is_generic).value_or(lines.size() - 1);
}

}  // namespace

std::vector<NumberedLine> choose_lines(std::span<const NumberedLine> lines, std::size_t budget) {
  if (lines.empty()) return {};
  constexpr std::size_t all = std::numeric_limits<std::size_t>::max() - 1;
  const std::size_t last = lines.size() - 1;
  const std::size_t anchor = find_anchor(lines);
  const auto is_command = [](const NumberedLine& line) { return line.is(Signal::command); };
  Choice choice(lines, budget);

  choice.take(anchor);
  if (const auto command = find_last(lines.first(anchor), is_command)) choice.take(*command);
  choice.take(last);
  if (is_command(lines.front())) choice.take(0);

  // A cause often stands far above the failures that follow from it.
  const std::vector<std::size_t> causes = last_unlike(lines, Signal::cause, 6);
  choice.allow(0.2);
  for (const std::size_t at : causes) choice.take(at);
  for (const std::size_t at : last_unlike(lines, Signal::hint, 1)) choice.take(at);
  choice.allow(0.25);
  choice.take_around(anchor, 12, 12);
  choice.allow(0.2);
  choice.take_around(last, 24, 0);
  choice.allow(0.15);
  const std::size_t first = std::ranges::find_if(lines, &NumberedLine::is_specific) - lines.begin();
  choice.take_around(first, 2, 8);
  choice.allow(0.15);
  for (const std::size_t at : causes) choice.take_around(at, 2, 5);
  choice.allow(0.25);
  const std::vector<std::size_t> failures = last_unlike(lines, Signal::failure, 12);
  for (const std::size_t at : failures) choice.take(at);
  for (const std::size_t at : failures) choice.take_around(at, 1, 4);
  choice.allow(0.4);
  for (const std::size_t most : {12, 40, 100}) {
    choice.take_message(anchor, most);
    choice.take_message(first, most);
    for (const std::size_t at : failures) choice.take_message(at, most);
  }
  // Most checkers print their findings last, in words that no pattern knows.
  choice.allow(0.15);
  choice.take_around(last, all, 0);
  choice.allow(1);
  choice.take_around(anchor, all, all);
  return choice.lines();
}

std::string render_lines(std::span<const NumberedLine> lines, std::size_t total,
                         std::size_t line_bytes) {
  std::string text;
  std::size_t next = 0;
  const auto mark_cut = [&](std::size_t until) {
    const std::size_t count = until - next;
    if (count > 0)
      text += fmt::format("[... {} line{} left out ...]\n", count, count > 1 ? "s" : "");
  };
  for (const NumberedLine& line : lines) {
    mark_cut(line.number);
    if (line.text.size() > line_bytes) {
      text.append(shorten_line(line.text, line_bytes));
    } else {
      text.append(line.text);
    }
    text.push_back('\n');
    next = line.number + 1;
  }
  mark_cut(total);
  return text;
}

std::size_t line_allowance(std::size_t budget) { return std::max<std::size_t>(budget / 6, 64); }

bool is_cut_mark(std::string_view line) {
  return opens_with(line, "[... ") && line.ends_with(" ...]");
}

}  // namespace assay
