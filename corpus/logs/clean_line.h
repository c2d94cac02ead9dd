#pragma once

#include <string>
#include <string_view>

namespace assay {

// A line of a log without terminal codes, control characters, leading timestamps or trailing
// space. The result points into `line` or `scratch`. Cleaning it again changes nothing.
std::string_view clean_line(std::string_view line, std::string& scratch);

// The same for a line that is known to hold nothing that `find_control` finds.
std::string_view clean_plain_line(std::string_view line);

}  // namespace assay
