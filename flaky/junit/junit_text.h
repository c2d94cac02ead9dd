#pragma once

#include <string>
#include <string_view>

namespace assay::flaky {

// A failure's text without terminal codes, in any of the ways that runners escape them, and without
// secrets. A very long one loses its middle.
std::string clean_report_text(std::string_view text);

// A name on one line, without terminal codes. The result points into `name` or `scratch`.
std::string_view clean_report_name(std::string_view name, std::string& scratch);

// What stands before a test's name in its id, such as "[firefox] cart.spec.ts::". It holds each
// part that tells tests apart, once, and no time or absolute path.
std::string test_id_prefix(std::string_view project, std::string_view file, std::string_view suite,
                           std::string_view class_name);

// Appends a test's name without the addresses of objects that were printed into it.
void append_stable_name(std::string& id, std::string_view name);

// An absolute path to a source file, from its last folder of tests on. Other text is kept.
std::string without_machine_path(std::string_view text);

bool is_script_file(std::string_view path);

}  // namespace assay::flaky
