#pragma once

#include <string>
#include <string_view>

namespace assay {

// Secrets give way to "***". Masking a masked text changes nothing.

// Masks what is a secret in any text: tokens and keys of a known form, and passwords in addresses.
std::string redact_keys(std::string_view text);

// Whether `redact_keys` would change the text, or a string that it holds as JSON.
bool holds_key(std::string_view text);

// For logs. Also masks the values of settings and flags whose names say that they are secret.
std::string redact_secrets(std::string_view text);

// The same for a name. Two that differ only in their secrets still differ, by four hex digits.
std::string redact_name(std::string_view name);

}  // namespace assay
