#include "corpus/logs/excerpt.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "corpus/logs/clean_line.h"
#include "corpus/logs/excerpter.h"
#include "corpus/logs/zip.h"
#include "support/io/byte_source.h"
#include "support/io/read_buffer.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

// A part stays in the cache over the few scans that it gets.
constexpr std::size_t part_bytes = 1 << 16;

void check_size(std::size_t bytes, const std::string& origin, const Limits& limits) {
  if (bytes <= limits.case_bytes) return;
  const std::string message =
      fmt::format("the log is larger than {}", describe_size(limits.case_bytes));
  const std::vector<std::string> hints{"raise the limit with --max-case-size"};
  if (origin.empty()) throw Error(message, hints);
  throw Error({origin}, message, hints);
}

Excerpt excerpt_stream(std::unique_ptr<ByteSource> bytes, const std::string& origin,
                       std::size_t budget, const Limits& limits) {
  const std::unique_ptr<ByteSource> text =
      decode_text(std::move(bytes), origin, TextKind::log, limits);
  Excerpter excerpter(budget);
  const auto buffer = std::make_unique_for_overwrite<std::array<char, part_bytes>>();
  std::size_t total = 0;
  while (const std::size_t size = text->read(*buffer)) {
    check_size(total += size, origin, limits);
    excerpter.feed({buffer->data(), size});
  }
  return excerpter.finish();
}

// GitHub's zip holds "2_JOB.txt" for each job, and may hold "JOB/5_STEP.txt" for each step.
struct LogName {
  bool is_step = false;
  double number = 0;
  StepMark mark = StepMark::step;
};

LogName parse_log_name(const Path& path) {
  const std::string stem = path.stem().string();
  const std::size_t bar = std::min(stem.find('_'), stem.size());
  const std::optional<double> number = parse_number(std::string_view(stem).substr(0, bar));
  LogName name{.is_step = path.has_parent_path(), .number = number.value_or(0)};
  if (name.is_step)
    name.mark = named_step_mark(number ? stem.substr(std::min(bar + 1, stem.size())) : stem);
  return name;
}

// When one job of a matrix fails, GitHub cancels the others.
bool was_cancelled(const Excerpt& excerpt) {
  return excerpt.text.find("##[error]The operation was canceled") != std::string::npos;
}

std::string heading_for(const std::string& name, std::size_t budget) {
  std::string scratch;
  const std::string valid = as_utf8(name);
  const std::string_view shown = utf8_prefix(clean_line(valid, scratch), budget / 8);
  return fmt::format("[... from {} ...]\n", shown);
}

std::string excerpt_zip(ByteSource& zip, const std::string& origin, const ExcerptOptions& options) {
  // The greatest wins. The name comes last, so that the order within the zip does not matter.
  using Rank = std::tuple<std::array<bool, 6>, double, std::string>;
  std::optional<Rank> best;
  std::string text;
  read_zip(zip, origin, options.limits, [&](ZipEntry entry) {
    if (entry.name.starts_with("__MACOSX/")) return;
    const std::string place = fmt::format("{}: {}", origin, entry.name);
    check_size(entry.size, place, options.limits);
    const std::string heading = heading_for(entry.name, options.budget_bytes);
    const std::size_t budget =
        options.budget_bytes - std::min(heading.size(), options.budget_bytes);
    const Excerpt excerpt = excerpt_stream(std::move(entry.bytes), place, budget, options.limits);
    const LogName name = parse_log_name(entry.name);
    Rank rank{{name.mark != StepMark::clean_up, excerpt.failed, !was_cancelled(excerpt),
               name.mark != StepMark::report, excerpt.specific, !name.is_step},
              name.is_step ? name.number : -name.number,
              entry.name};
    if (best && rank < *best) return;
    best = std::move(rank);
    text = heading + excerpt.text;
  });
  if (!best)
    throw Error({origin}, "the zip holds no log", {"GitHub deletes logs when they expire"});
  return text;
}

// A mask may be longer than what it hides. The failure stands near the end, so the start gives way.
std::string redacted_within(std::string_view excerpt, std::size_t budget) {
  constexpr std::string_view gap = "[...]\n";
  std::string text = redact_secrets(excerpt);
  if (text.size() <= budget) return text;
  const std::size_t excess = text.size() + gap.size() - budget;
  const std::size_t line_end = text.find('\n', excess - 1);
  if (line_end < text.size() - 1) return text.replace(0, line_end + 1, gap);
  return std::string(utf8_prefix(text, budget));
}

}  // namespace

std::string excerpt_log(std::string_view log, const ExcerptOptions& options) {
  check_size(log.size(), "", options.limits);
  Excerpter excerpter(options.budget_bytes);
  for (std::size_t at = 0; at < log.size(); at += part_bytes) {
    excerpter.feed(log.substr(at, part_bytes));
  }
  return redacted_within(excerpter.finish().text, options.budget_bytes);
}

std::string excerpt_log_file(const Path& path, const ExcerptOptions& options) {
  const std::string origin = path == "-" ? "standard input" : path.string();
  auto bytes = std::make_unique<ReadBuffer>(open_bytes(path, options.limits));
  const std::string_view start = bytes->peek(zip_signature_bytes).substr(0, zip_signature_bytes);
  if (is_zip_signature(start)) {
    return redacted_within(excerpt_zip(*bytes, origin, options), options.budget_bytes);
  }
  std::error_code no_size;
  const std::size_t size = std::filesystem::file_size(path, no_size);
  if (!no_size) check_size(size, origin, options.limits);
  return redacted_within(
      excerpt_stream(std::move(bytes), origin, options.budget_bytes, options.limits).text,
      options.budget_bytes);
}

}  // namespace assay
