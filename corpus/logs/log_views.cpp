#include <algorithm>

#include "corpus/logs/gist.h"
#include "corpus/logs/log_lines.h"
#include "corpus/logs/normalise.h"
#include "corpus/text_views.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr float failure_share = 0.7F;
constexpr std::size_t embedded_line_bytes = 300;

// All of a log that names no failure.
std::string masked_failures(std::string_view log) {
  std::string failures;
  for (const std::string_view line : split(log, '\n')) {
    if (is_specific(signal_of(line))) failures.append(line).push_back('\n');
  }
  return normalise_log(failures.empty() ? log : failures);
}

std::vector<std::string> cause_and_trouble(std::string_view log) {
  Gist gist = gist_of(log);
  return {std::move(gist.cause), std::move(gist.trouble)};
}

std::vector<TextViews::KeyLine> lines_with_causes(std::string_view log, bool to_embed) {
  const std::vector<ExcerptLine> lines = possible_causes(lines_of_log(log));
  const std::vector<ExcerptLine> nearest =
      to_embed ? lines_at_failures(lines) : std::vector<ExcerptLine>();
  std::vector<TextViews::KeyLine> key_lines;
  for (const ExcerptLine& line : lines) {
    const bool is_near = std::ranges::any_of(
        nearest, [&](const ExcerptLine& near) { return near.text.begin() == line.text.begin(); });
    key_lines.push_back({line.text});
    if (is_near)
      key_lines.back().to_embed = with_placeholders(shorten_line(line.text, embedded_line_bytes));
  }
  return key_lines;
}

}  // namespace

const TextViews& text_views(Preprocessing preprocessing) {
  static const TextViews whole;
  // A whole log is mostly about its toolchain, and how often it repeats a line says little.
  static const TextViews log{
      .wordings = {{masked_failures, failure_share}, {normalise_log, 1 - failure_share}},
      .repeats_count = false,
      .passage_count = 2,
      .passages = cause_and_trouble,
      .key_lines = lines_with_causes,
      .quotes = [](std::string_view text) { return gist_of(text).quotes; },
      .may_hold_secrets = true};
  return preprocessing == Preprocessing::log_excerpt ? log : whole;
}

}  // namespace assay
