#include "corpus/formats/cell_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {

CellFormat::CellFormat(std::string_view code) {
  if (ascii_lower(code).find("general") != std::string::npos) return;
  bool has_month_or_minute = false;
  // Sections after the first are for negative numbers, zero and text.
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    std::string& literal = digits_.empty() ? before_ : after_;
    const auto is_among = [&](std::string_view letters) {
      return letters.find(code[at]) != letters.npos;
    };
    if (is_among("\"[")) {
      const std::size_t end = std::min(code.find(code[at] == '[' ? ']' : '"', at + 1), code.size());
      if (code[at] == '"') literal += code.substr(at + 1, end - at - 1);
      at = end;
    } else if (is_among("\\_*")) {
      if (code[at++] == '\\') literal += code.substr(at, 1);
    } else if (is_among("0#?") || (is_among(".,") && after_.empty())) {
      digits_ += code[at];
    } else {
      shows_date_ = shows_date_ || is_among("dDyY");
      shows_clock_ = shows_clock_ || is_among("hHsS");
      has_month_or_minute = has_month_or_minute || is_among("mM");
      is_percentage_ = is_percentage_ || code[at] == '%';
      literal += code[at];
    }
  }
  shows_date_ = shows_date_ || (has_month_or_minute && !shows_clock_);
  // Fractions and exponents.
  if (after_.find_first_of("/Ee") == 0 || after_.starts_with(" /")) digits_.clear();
}

std::string_view CellFormat::built_in_code(int id) {
  switch (id) {
    case 1:
      return "0";
    case 2:
      return "0.00";
    case 3:
    case 37:
    case 38:
      return "#,##0";
    case 4:
    case 39:
    case 40:
      return "#,##0.00";
    case 9:
      return "0%";
    case 10:
      return "0.00%";
    case 22:
      return "yyyy-mm-dd h:mm";
    default:
      break;
  }
  if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47)) return "h:mm:ss";
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "yyyy-mm-dd"
                                                                                    : "General";
}

std::string CellFormat::shown_time(double days, bool days_count_from_1904) const {
  const double days_to_1970 = days_count_from_1904 ? 24'107 : 25'569;
  const std::string whole =
      iso_time(static_cast<std::time_t>(std::round((days - days_to_1970) * seconds_a_day)));
  if (!shows_date_ && days < 1) return whole.substr(11, 8);
  return days == std::floor(days) && !shows_clock_ ? whole.substr(0, 10)
                                                   : whole.substr(0, 19).replace(10, 1, " ");
}

std::string CellFormat::shown(double number, bool days_count_from_1904) const {
  constexpr double last_day = 2'950'000;
  if (is_time() && number >= 0 && number < last_day)
    return shown_time(number, days_count_from_1904);
  // Spreadsheets keep fifteen digits, which hides that 0.1 + 0.2 is not 0.3.
  if (is_time() || digits_.empty() || std::abs(number) >= 1e15) {
    return std::abs(number) >= 1e15 && std::abs(number) < 1e19 ? fmt::format("{:.0f}", number)
                                                               : fmt::format("{:.15g}", number);
  }
  const std::string_view pattern = digits_;
  const std::string_view whole = pattern.substr(0, pattern.find('.'));
  const std::string_view decimals =
      pattern.substr(std::min(whole.size() + 1, pattern.size())).substr(0, 15);
  const double scale = std::pow(10, decimals.size());
  const double rounded =
      std::round(std::abs(number) * (is_percentage_ ? 100 : 1) * scale * (1 + 1e-15)) / scale;
  std::string text = fmt::format("{:.{}f}", rounded, decimals.size());
  for (auto optional = std::ranges::count(decimals, '#'); optional > 0 && text.ends_with('0');
       --optional)
    text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  const auto point = [&] { return std::min(text.find('.'), text.size()); };
  const std::size_t least_digits = std::ranges::count(whole, '0');
  text.insert(0, least_digits - std::min(least_digits, point()), '0');
  for (std::size_t at = point(); whole.find(',') != whole.npos && at > 3;)
    text.insert(at -= 3, ",");
  return fmt::format("{}{}{}{}", number < 0 && rounded > 0 ? "-" : "", before_, text, after_);
}

}  // namespace assay
