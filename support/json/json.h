#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/limits.h"

namespace assay {

// Keeps keys in the order written. Finding a key is linear, so it suits small objects.
using Json = nlohmann::ordered_json;

// How deeply the arrays and objects of a JSON text nest, without parsing it.
std::size_t json_depth(std::string_view text);

// `start` is where the text begins; an error names the line of the fault.
Json parse_json(std::string_view text, const Place& start, const Limits& limits = {});

// Null if it is not JSON within `limits`.
Json json_in(std::string_view text, const Limits& limits = {});

// For replies, in which anything may be missing. Text that is not a JSON object within `limits`
// is null; a member that is absent or of another type is null, empty or 0.
Json object_in(std::string_view text, const Limits& limits = {});
const Json& member_of(const Json& object, const char* key);
std::string text_in(const Json& object, const char* key);
std::int64_t count_in(const Json& object, const char* key);

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& value);

// For people to read: indented, with a small object or a list of plain values on one line.
std::string pretty_json(const Json& value);

// A value that `pretty_json` writes as `text`, for what would be too large as a tree.
Json verbatim_json(std::string_view text);

// `redact_keys` on every string and key.
void redact_keys_in(Json& json);

}  // namespace assay
