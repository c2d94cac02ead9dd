#include "support/text/timestamp.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <string>

#include "support/text/text.h"

namespace assay {
namespace {

bool take(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::string_view take_digits(std::string_view& text, std::size_t most) {
  const std::string_view digits =
      text.substr(0, std::min(text.find_first_not_of("0123456789"), most));
  text.remove_prefix(digits.size());
  return digits;
}

// -1 for no digits.
int value_of(std::string_view digits) {
  int value = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

std::optional<double> midnight(int year, int month, int day) {
  if (year < 0 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return seconds_a_day *
         static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

// Two digits as POSIX reads them.
int year_in(std::string_view digits) {
  const int year = value_of(digits);
  return digits.size() == 4   ? year
         : digits.size() != 2 ? -1
         : year < 69          ? 2000 + year
                              : 1900 + year;
}

// An English name, whole or cut to three letters or more, as 1 to 12. 0 if there is none.
int take_month(std::string_view& text) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string_view word = text.substr(0, text.find_first_of(" -."));
  const auto* const month =
      std::ranges::find_if(months, [&](auto name) { return name.starts_with(word); });
  if (word.size() < 3 || month == months.end()) return 0;
  text.remove_prefix(word.size());
  return static_cast<int>(month - months.begin()) + 1;
}

// "15 mar 2024", "15-mar-2024" or "march 15, 2024".
std::optional<double> take_worded_date(std::string_view& text) {
  const auto skip_marks = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" -.,"), text.size()));
  };
  int month = take_month(text);
  skip_marks();
  const int day = value_of(take_digits(text, 2));
  const bool has_day_alone = text.empty() || !is_digit(text.front());  // Not so in "march 2024".
  skip_marks();
  if (month == 0) month = take_month(text);
  skip_marks();
  const std::string_view year = take_digits(text, 4);
  return month == 0 || (year.size() == 2 && !has_day_alone) ? std::nullopt
                                                            : midnight(year_in(year), month, day);
}

std::optional<double> take_date(std::string_view& text, DateOrder order) {
  if (std::string_view rest = text; const auto worded = take_worded_date(rest)) {
    text = rest;
    return worded;
  }
  const std::string_view first = take_digits(text, 8);
  if (first.size() == 8) {
    const int packed = value_of(first);
    return midnight(packed / 10000, packed / 100 % 100, packed % 100);
  }
  const std::string_view mark = text.substr(0, 1);
  if (!take(text, "-") && !take(text, "/") && !take(text, ".")) return std::nullopt;
  const int middle = value_of(take_digits(text, 2));
  if (!take(text, mark)) return std::nullopt;
  const std::string_view last = take_digits(text, 4);
  if (first.size() == 4) return midnight(value_of(first), middle, value_of(last));
  if (order == DateOrder::unknown && mark == "." && last.size() == 4) order = DateOrder::day_first;
  if (order == DateOrder::unknown) return std::nullopt;
  if (order == DateOrder::year_first) return midnight(year_in(first), middle, value_of(last));
  return order == DateOrder::day_first ? midnight(year_in(last), middle, value_of(first))
                                       : midnight(year_in(last), value_of(first), middle);
}

std::optional<double> take_clock(std::string_view& text) {
  int hour = value_of(take_digits(text, 2));
  take(text, ":");
  const int minute = value_of(take_digits(text, 2));
  take(text, ":");
  double second = std::max(0, value_of(take_digits(text, 2)));
  if (take(text, ".") || take(text, ",")) {
    second += parse_number("0." + std::string(take_digits(text, text.size()))).value_or(0);
  }
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second >= 61) return std::nullopt;
  text = trim(text);
  if (const bool afternoon = take(text, "pm"); afternoon || take(text, "am")) {
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  return hour * 3600 + minute * 60 + second;
}

std::optional<double> take_offset(std::string_view& text) {
  text = trim(text);
  if (take(text, "z")) return 0;
  if (!take(text, "utc")) take(text, "gmt");
  const bool west = take(text, "-");
  if (!west && !take(text, "+")) return 0;
  const int hours = value_of(take_digits(text, 2));
  take(text, ":");
  const int minutes = std::max(0, value_of(take_digits(text, 2)));
  if (hours < 0 || hours > 23 || minutes > 59) return std::nullopt;
  return (west ? -1 : 1) * (hours * 3600 + minutes * 60);
}

}  // namespace

std::optional<double> parse_timestamp(std::string_view text, DateOrder order) {
  const std::string lower = ascii_lower(trim(text));
  std::string_view rest = lower;
  const std::optional<double> date = take_date(rest, order);
  if (!date || rest.empty()) return date;
  if (!take(rest, "t") && !take(rest, ", ") && !take(rest, " ")) return std::nullopt;
  const std::optional<double> clock = take_clock(rest);
  const std::optional<double> offset = take_offset(rest);
  if (!clock || !offset || !rest.empty()) return std::nullopt;
  return *date + *clock - *offset;
}

}  // namespace assay
