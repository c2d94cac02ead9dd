#pragma once

#include <string>
#include <string_view>

namespace assay {

// UTF-8 text for people, as the locale of the environment can show it.
// - With UTF-8, or no locale at all, it stays as it is.
// - With C or POSIX, lines and signs become ASCII. Letters stay UTF-8, since these name no other.
// - With another character set it is converted, and a letter which that lacks becomes "?".
std::string in_locale_charset(std::string_view text);

}  // namespace assay
