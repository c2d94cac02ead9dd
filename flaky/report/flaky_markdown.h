#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flaky/jobs/digest/flaky_report.h"

namespace assay::flaky {

// GitHub allows an issue or a comment 65,536 characters. This is in bytes, with room for a footer.
constexpr std::size_t most_issue_bytes = 64'000;

// `top` is how many groups are shown in full.
std::string flaky_markdown(const FlakyReport& report, std::optional<std::size_t> top);

// Empty if the report is clean.
std::string flaky_digest(const FlakyReport& report, std::optional<std::size_t> top);

// For each group "# TITLE", a blank line and the body.
std::string flaky_issues(const FlakyReport& report, std::size_t top);

// In a fence that no line of it can close.
std::string fenced_block(const std::vector<std::string>& lines);

// Just the text, unless the address is http(s).
std::string markdown_link(std::string_view text, std::string_view address);

}  // namespace assay::flaky
