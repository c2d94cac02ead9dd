#pragma once

#include <string_view>

namespace assay {

// A reply without the model's reasoning before it.
std::string_view after_thinking(std::string_view text);

}  // namespace assay
