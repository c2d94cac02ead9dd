#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "harness/report/page.h"

namespace assay {

// The label with its confidence, and what it was before the floor if that changed it.
std::string label_headline(const std::string& label, const std::string& raw_label,
                           std::optional<double> confidence, std::optional<double> floor = {});

// What goes under a headline: the quotes, how many were dropped, and what to do.
void render_grounds(std::span<const std::string> quotes, std::size_t most_quotes,
                    std::size_t dropped, const std::string& mitigation, Page& page);

}  // namespace assay
