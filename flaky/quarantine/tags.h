#pragma once

#include <optional>
#include <string>

#include "flaky/quarantine/listing.h"

namespace assay::flaky {

// Tagging only inserts bytes, with a comment that holds the test's key. Untagging finds that
// comment, wherever it has moved, and removes those bytes. An Error says why either cannot be done.

inline std::string quarantine_comment(const std::string& key) { return "assay-quarantine " + key; }

std::string with_playwright_tag(std::string source, const ListedTest& test, const std::string& key);
std::string without_playwright_tag(const std::string& source, const std::string& key);

std::string with_pytest_marker(std::string source, const ListedTest& test, const std::string& key);
std::string without_pytest_marker(const std::string& source, const std::string& key);

// pytest's config file, with or without the line that --strict-markers needs. Nothing stands for a
// file that does not exist.
std::string with_marker_registered(const std::optional<std::string>& config, const Path& file);
std::optional<std::string> without_marker_registered(std::string config);

}  // namespace assay::flaky
