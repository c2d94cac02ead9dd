#include "corpus/formats/case_times.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {
namespace {

constexpr std::array date_orders{DateOrder::day_first, DateOrder::month_first,
                                 DateOrder::year_first};

// The start of 10.2023, 10/2023, 2023-10 or Oct 2023.
std::optional<double> start_of_month(std::string_view cell) {
  const std::size_t at = cell.find_first_of("./- ");
  if (at == cell.npos) return std::nullopt;
  const bool year_first = at == 4 && is_digit(cell.front());
  const std::string_view year = year_first ? cell.substr(0, at) : cell.substr(at + 1);
  const std::string_view month = year_first ? cell.substr(at + 1) : cell.substr(0, at);
  if (year.size() != 4 || year < "1900" || year > "2100" || !std::ranges::all_of(year, is_digit) ||
      month.find_first_of("./- ") != month.npos)
    return std::nullopt;
  return parse_timestamp(fmt::format("1-{}-{}", month, year), DateOrder::day_first);
}

}  // namespace

std::optional<double> CaseTimes::read(const Field& field, std::size_t index, const Place& place,
                                      char delimiter) {
  const std::string_view cell = trim(field.value);
  const auto wait_in = [&](WaitingCells& waiting) {
    if (waiting.cells.empty()) waiting.first = place;
    waiting.cells.push_back({index, std::string(cell)});
  };
  const std::optional<double> month = start_of_month(cell);
  const std::optional<double> number = number_in(field);
  if (number) {
    ++number_count_;
    numbers_.add(field, index, place, delimiter);
    if (month) wait_in(months_);
    if (!year_or_serial_ && *number >= 1900 && *number < 80'000 && *number == std::floor(*number))
      year_or_serial_ = place;
    return number;
  }
  has_dates_ = true;
  if (const auto time = parse_timestamp(cell, options_.date_order); time || month)
    return time ? time : month;
  const auto reads = [&](DateOrder order) { return parse_timestamp(cell, order).has_value(); };
  if (options_.date_order != DateOrder::unknown || std::ranges::none_of(date_orders, reads)) {
    throw Error(place, fmt::format("cannot read the time \"{}\"", utf8_prefix(cell, 60)),
                {"write it like 2024-05-31 or 2024-05-31T14:30:00Z, or as a number",
                 "rename the column if it means something else"});
  }
  wait_in(dates_);
  return std::nullopt;
}

void CaseTimes::settle_dates(std::span<Case> cases) const {
  if (dates_.cells.empty()) return;
  std::array<std::vector<double>, date_orders.size()> readings;  // Empty where some date has none.
  for (std::size_t at = 0; at < date_orders.size(); ++at) {
    for (const Waiting& date : dates_.cells) {
      if (const auto time = parse_timestamp(date.text, date_orders[at]))
        readings[at].push_back(*time);
    }
    if (readings[at].size() < dates_.cells.size()) readings[at].clear();
  }
  auto& [day_first, month_first, year_first] = readings;
  if (dates_.cells.front().text.find('.') < 3 && !day_first.empty()) month_first.clear();
  if (day_first == month_first) month_first.clear();
  // Days read as years spread over decades, so the year comes first only if that draws them closer.
  const auto span_of = [](const std::vector<double>& times) {
    return times.empty() ? INFINITY : std::ranges::max(times) - std::ranges::min(times);
  };
  if (span_of(year_first) >= std::min(span_of(day_first), span_of(month_first))) year_first.clear();
  if (std::ranges::count(readings, false, &std::vector<double>::empty) != 1) {
    throw Error(dates_.first,
                fmt::format("cannot tell whether the day or the month comes first in times like {}",
                            dates_.cells.front().text),
                {"say so with --date-order dmy, mdy or ymd"});
  }
  const std::vector<double>& times =
      *std::ranges::find(readings, false, &std::vector<double>::empty);
  for (std::size_t at = 0; at < times.size(); ++at) cases[dates_.cells[at].index].time = times[at];
}

bool CaseTimes::settle_months(std::span<Case> cases) const {
  const std::vector<Waiting>& months = months_.cells;
  if (options_.decimal_mark != 0 || 2 * months.size() <= number_count_) return false;
  // 2023.5 may be the middle of a year, but 2023.05 and 2023.11 are months.
  const auto may_be_fraction = [](const Waiting& month) {
    return month.text.find('.') == 4 && month.text.size() == 6;
  };
  if (std::ranges::all_of(months, may_be_fraction)) return false;
  if (months.size() < number_count_) {
    throw Error(
        months_.first,
        fmt::format("cannot tell whether times like {} are months or numbers", months.front().text),
        {"write months like 2023-10; for numbers, give --decimal-mark point"});
  }
  for (const Waiting& month : months) cases[month.index].time = start_of_month(month.text);
  return true;
}

void CaseTimes::settle(std::span<Case> cases) const {
  settle_dates(cases);
  if (settle_months(cases)) return;
  if (has_dates_ && year_or_serial_) {
    throw Error(*year_or_serial_, "this time is a number, but others are dates",
                {"write it like 2024-05-31; a spreadsheet's cell needs the format of a date"});
  }
  numbers_.settle(options_.decimal_mark,
                  [&](std::size_t index, double time) { cases[index].time = time; });
}

}  // namespace assay
