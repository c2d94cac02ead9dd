#pragma once

#include <optional>
#include <string_view>

namespace assay {

constexpr double seconds_a_day = 86'400;

// Which comes first in a date such as 01/02/2024.
enum class DateOrder { unknown, day_first, month_first, year_first };

// Seconds since 1970 for an ISO 8601 date or time, which is in UTC unless it has an offset. Also
// reads 2024/02/01, 1.2.2024, 1 Feb 2024 and "3:04 PM", as spreadsheets write them, and 01/02/2024
// and years of two digits if `order` is known.
std::optional<double> parse_timestamp(std::string_view text, DateOrder order = DateOrder::unknown);

}  // namespace assay
