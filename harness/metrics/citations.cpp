#include "harness/metrics/citations.h"

#include <algorithm>
#include <optional>

#include "support/text/text.h"

namespace assay {
namespace {

std::string without_space(std::string_view text) {
  std::string bare = squeeze_space(text);
  std::erase(bare, ' ');
  return bare;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

bool is_whole_line(std::string_view bare_quote, std::string_view shown) {
  return std::ranges::any_of(
      split(shown, '\n'), [&](std::string_view line) { return without_space(line) == bare_quote; });
}

}  // namespace

CheckedCitations check_citations(std::span<const std::string> quotes, std::string_view shown) {
  CheckedCitations checked;
  std::optional<std::string> bare_text;  // Made only for a quote that does not stand as it is.
  for (const std::string& quote : quotes) {
    const std::string bare = without_space(quote);
    if (bare.empty()) continue;
    const auto occurs = [&] {
      if (shown.find(quote) != std::string_view::npos) return true;
      if (!bare_text) bare_text = without_space(shown);
      return bare_text->find(bare) != std::string::npos;
    };
    const bool kept = count_characters(squeeze_space(quote)) >= shortest_partial_quote
                          ? occurs()
                          : is_whole_line(bare, shown);
    (kept ? checked.kept : checked.dropped).push_back(quote);
  }
  return checked;
}

bool hits_evidence(std::span<const std::string> quotes, std::span<const std::string> evidence) {
  for (const std::string& gold : evidence) {
    const std::string line = without_space(gold);
    if (line.empty()) continue;
    for (const std::string& quote : quotes) {
      const std::string bare = without_space(quote);
      const bool long_enough = count_characters(squeeze_space(quote)) >= shortest_partial_quote;
      if (bare.find(line) != bare.npos || (long_enough && line.find(bare) != line.npos))
        return true;
    }
  }
  return false;
}

}  // namespace assay
