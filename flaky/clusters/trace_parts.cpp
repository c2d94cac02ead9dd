#include "flaky/clusters/trace_parts.h"

#include <re2/re2.h>

#include <algorithm>
#include <span>
#include <utility>

#include "corpus/logs/signal.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t head_lines = 6;
constexpr std::size_t line_bytes = 400;

struct TraceLine {
  std::string_view text;  // Empty for a frame that says nothing more.
  std::optional<TraceFrame> frame;
  std::size_t indent = 0;
  bool opens_error = false;  // A place that a runner names before the error.
};

using TraceLines = std::span<const TraceLine>;

bool has(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

// Banners, which name the test and not the fault, and quoted source.
bool is_decoration(std::string_view line) {
  static const RE2 decoration(
      R"(^E$|^[^A-Za-z0-9\x80-\xFF]*$|^>? *\d+ \||^(=== [A-Z]+|--- (FAIL|PASS|SKIP)|FAIL\b|Test:\s)|)"
      R"(^(\[[^\]]+\] \xE2\x80\xBA )?\S+\.[cm]?[jt]sx?:\d+:\d+ [^-]|^(\xE2\x97\x8F|\xE2\x94\x80)|)"
      R"(^[\w\\]+::test\w*( with data set .*)?$|^[\w\\]+Test::\w+$|^Failure/Error:|)"
      R"(^(not ok \d|\xE2\x9C[\x95\x96] |\d+/\d+ Test +#|note: Some details)|^[a-z_\d]+(::\w+)+$|)"
      R"(^(Retry|attachment) #\d|^(note: run with|stack backtrace:|goroutine \d|Call log:|)"
      R"(Traceback \(most|\.\.\. \d+ (more|common)|\[\.\.\. \d+ lines? left|running \d+ tests?$|)"
      R"(test \S+ \.\.\. |test result:|failures:$|---- .* ----$|\[ +(RUN|OK|FAILED) +\]|)"
      R"(Error Context:|Usage:$|npx playwright show-trace|test-results/|Stack [Tt]race:$|)"
      R"(\d+: +\S+$|created by |(?i:(test )?fail(ed|ure)|error)\.?$)|^[\w./-]+\.[\w.()*]+\([^()]*\)$)",
      RE2::Latin1);
  return has(line, decoration);
}

std::string_view function_defined_by(std::string_view line) {
  if (line.starts_with('>')) line = trim(line.substr(1));
  for (const std::string_view keyword : {"def ", "async def "}) {
    if (line.starts_with(keyword)) return line.substr(0, line.find('(')).substr(keyword.size());
  }
  return {};
}

std::vector<TraceLine> trace_lines(std::string_view text) {
  std::vector<TraceLine> lines;
  std::string_view above;
  std::string_view defined;  // pytest names a frame's function only in the source that it quotes.
  std::size_t source_indent = std::string_view::npos;  // Python quotes source under a frame.
  for (const std::string_view raw : split(text, '\n')) {
    const std::string_view line = trim(raw);
    if (line.empty()) continue;
    const std::size_t indent = raw.find_first_not_of(" \t");
    if (std::optional<TraceFrame> frame = trace_frame(utf8_prefix(line, 4 * line_bytes), above)) {
      source_indent = line.starts_with("File ") ? indent : std::string_view::npos;
      if (frame->outermost_first && frame->function.empty()) frame->function = defined;
      defined = {};
      const std::string_view message = std::exchange(frame->message, {});
      const bool opens = line.ends_with(": Failure") || line.starts_with("thread ") ||
                         line.starts_with("Error Trace:");
      lines.push_back({message, std::move(frame), indent, opens && message.empty()});
    } else if (indent <= source_indent) {
      source_indent = std::string_view::npos;
      if (line.starts_with("_ _ _")) defined = {};
      if (defined.empty()) defined = function_defined_by(line);
      if (!is_decoration(line)) lines.push_back({line, std::nullopt, indent});
    }
    above = line;
  }
  return lines;
}

bool is_marked_by_pytest(const TraceLine& line) { return line.text.starts_with("E "); }

// Where pytest and Python state the last error, which is the one that failed the test.
std::optional<std::size_t> python_head(TraceLines lines) {
  const auto is_python = [](const TraceLine& line) {
    return line.frame && line.frame->outermost_first;
  };
  const auto marked = std::find_if(lines.rbegin(), lines.rend(), is_marked_by_pytest);
  if (marked != lines.rend()) {
    return lines.rend() - std::find_if_not(marked, lines.rend(), is_marked_by_pytest);
  }
  const auto frame = std::find_if(lines.rbegin(), lines.rend(), is_python);
  if (frame == lines.rend() || frame == lines.rbegin()) return std::nullopt;
  return lines.rend() - frame;
}

bool has_words(const TraceLine& line) { return !line.text.empty(); }

// Up to the next frame. pytest's marked lines end where the mark does. Of a long comparison, the
// lines that differ are kept too.
std::vector<std::string> head_from(TraceLines lines) {
  std::vector<std::string> head;
  for (const TraceLine& line : lines) {
    if (head.size() == 2 * head_lines || (line.text.empty() && !head.empty())) break;
    std::string_view text = line.text;
    if (is_marked_by_pytest(lines.front())) {
      if (!is_marked_by_pytest(line)) break;
      text = trim(text.substr(1));
    }
    const bool differs = text.starts_with('-') || text.starts_with('+');
    if (text.empty() || (head.size() >= head_lines && !differs)) continue;
    head.push_back(shorten_line(text, line_bytes));
  }
  return head;
}

// The lines of the error among what a test printed. Empty if none tells of one.
TraceLines error_in_output(TraceLines lines) {
  static const RE2 error(R"(^([\w.$:\\]*(Error|Exception)\b( \[\w+\])? ?(:|$)|panic: ))",
                         RE2::Latin1);
  std::vector<Signal> signals;
  signals.reserve(lines.size());
  std::optional<std::size_t> start;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    signals.push_back(signal_of(lines[at].text));
    if (signals[at] == Signal::retry && at > 0) signals[at - 1] = Signal::retry;
    const bool was_thrown = has(lines[at].text, error) || (at > 0 && lines[at - 1].opens_error);
    if (was_thrown && !start) start = at;
  }
  const bool was_thrown = start.has_value();
  if (!start) {
    const auto strongest = std::ranges::max_element(signals);
    if (!is_specific(*strongest)) return {};
    start = strongest - signals.begin();
  }
  const auto goes_on = [&](std::size_t at) {
    if (was_thrown) return signals[at] != Signal::generic;
    return lines[at].indent > lines[*start].indent || lines[at - 1].text.ends_with(':') ||
           is_specific(signals[at]);
  };
  std::size_t end = *start + 1;
  while (end < lines.size() && goes_on(end)) ++end;
  return lines.subspan(*start, end - *start);
}

bool tells_of_a_cause(const TraceLine& line) {
  return line.text.starts_with("Caused by: ") || line.text.starts_with("[cause]: ");
}

std::vector<TraceFrame> frames_in(TraceLines lines) {
  std::vector<TraceFrame> frames;
  for (const TraceLine& line : lines) {
    if (line.frame && line.frame->owner != FrameOwner::framework) frames.push_back(*line.frame);
  }
  if (!frames.empty() && frames.front().outermost_first) std::ranges::reverse(frames);
  return frames;
}

// Where the trace repeats the report's message.
std::optional<std::size_t> place_of_message(TraceLines lines, TraceLines message) {
  if (message.empty() || message.front().text.empty()) return std::nullopt;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].text.find(message.front().text) != std::string_view::npos) return at;
  }
  return std::nullopt;
}

}  // namespace

TraceParts trace_parts(const TestFailure& failure) {
  const bool has_trace = !trim(failure.trace).empty();
  const std::vector<TraceLine> all = trace_lines(has_trace ? failure.trace : failure.message);
  const std::vector<TraceLine> message =
      trace_lines(has_trace ? std::string_view(failure.message) : "");
  const TraceLines lines(all);

  TraceParts parts{.head = {}, .frames = frames_in(lines)};
  const std::optional<std::size_t> repeated = place_of_message(lines, message);
  parts.is_stated = repeated.has_value();
  std::optional<std::size_t> start = python_head(lines);
  if (!start) start = repeated;
  // A message that the trace lacks may be a mere "test failed", so both count.
  if (!start) parts.head = head_from(message);
  TraceLines error = lines.subspan(start.value_or(0));
  if (!start && std::cmp_greater(std::ranges::count_if(lines, has_words), head_lines)) {
    error = error_in_output(lines);
    if (error.empty()) {
      for (const TraceLine& line : lines) parts.output.append(line.text).push_back('\n');
      error = lines;
    }
    // Earlier frames are those of warnings and log lines.
    const std::size_t before = error.data() - lines.data();
    parts.frames = frames_in(lines.subspan(before > 0 ? before - 1 : 0));
  }
  std::ranges::move(head_from(error), std::back_inserter(parts.head));

  const auto cause = std::find_if(lines.rbegin(), lines.rend(), tells_of_a_cause);
  if (cause != lines.rend()) {
    std::string stated = shorten_line(cause->text, line_bytes);
    if (std::ranges::count(parts.head, stated) == 0) parts.head.push_back(std::move(stated));
    const std::vector<TraceFrame> deeper = frames_in(lines.subspan(lines.rend() - cause));
    parts.frames.insert(parts.frames.begin(), deeper.begin(), deeper.end());
  }
  return parts;
}

}  // namespace assay::flaky
