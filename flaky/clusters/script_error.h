#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::flaky {

// Some runners wrap a whole script in one test, and report its log as the failure. Its error is
// then one line among those of many programs.

// Whether the text echoes commands, or ends with a CI's word on how it exited.
bool is_log_of_a_script(std::string_view text);

// The line that says best what went wrong, without the tags before it. Nothing if none says.
std::optional<std::string> error_of_script(std::string_view log);

}  // namespace assay::flaky
