#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "support/json/json.h"

namespace assay {

// `pretty_json(value)` in pieces, so that the whole text is never held.
void write_pretty_json(const Json& value, const std::function<void(std::string_view)>& write);

// What `pretty_json` would make of `value` inside `depth` objects or lists, as a verbatim value.
// The items of a long list can so be written on several threads.
Json prewritten_json(const Json& value, std::size_t depth);

}  // namespace assay
