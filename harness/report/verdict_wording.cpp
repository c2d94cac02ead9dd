#include "harness/report/verdict_wording.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"

namespace assay {

std::string label_headline(const std::string& label, const std::string& raw_label,
                           std::optional<double> confidence, std::optional<double> floor) {
  if (!confidence) return label;
  if (raw_label.empty() || raw_label == label) {
    return fmt::format("{} (confidence {:.2f})", label, *confidence);
  }
  return fmt::format("{} ({} at {:.2f}, under the floor{})", label, raw_label, *confidence,
                     floor ? fmt::format(" of {}", *floor) : "");
}

void render_grounds(std::span<const std::string> quotes, std::size_t most_quotes,
                    std::size_t dropped, const std::string& mitigation, Page& page) {
  constexpr std::size_t longest = 300;
  for (const std::string& whole : quotes.first(std::min(quotes.size(), most_quotes))) {
    const std::string quote = squeeze_space(whole);
    page.paragraph(
        fmt::format("> {}{}", utf8_prefix(quote, longest), quote.size() > longest ? "…" : ""),
        Tone::faint, 2);
  }
  if (dropped > 0) {
    page.paragraph(counted(dropped, "quote") + " dropped: not in the text", Tone::bad, 2);
  }
  if (!mitigation.empty()) page.paragraph("What to do: " + mitigation, Tone::plain, 2);
}

}  // namespace assay
