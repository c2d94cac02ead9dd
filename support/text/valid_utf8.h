#pragma once

#include <cstddef>
#include <string_view>

namespace assay {

// The size of the longest start of `bytes` that is whole, valid UTF-8 characters.
std::size_t valid_utf8_size(std::string_view bytes);

}  // namespace assay
