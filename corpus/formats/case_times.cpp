#include "corpus/formats/case_times.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {

std::optional<double> CaseTimes::read(const Field& field, std::size_t index, const Place& place) {
  if (const auto number = number_in(field)) return number;
  if (const auto time = parse_timestamp(field.value)) return time;
  const Waiting date{index, parse_timestamp(field.value, DateOrder::day_first),
                     parse_timestamp(field.value, DateOrder::month_first)};
  if (!date.day_first && !date.month_first) {
    throw Error(place, fmt::format("cannot read the time \"{}\"", utf8_prefix(field.value, 60)),
                {"write it like 2024-05-31 or 2024-05-31T14:30:00Z, or as a number",
                 "rename the column if it means something else"});
  }
  if (date.day_first == date.month_first) return date.day_first;
  if (waiting_.empty()) {
    first_doubt_ = place;
    doubtful_date_ = field.value;
  }
  waiting_.push_back(date);
  return std::nullopt;
}

void CaseTimes::settle(std::span<Case> cases) const {
  if (waiting_.empty()) return;
  const auto all_read = [&](std::optional<double> Waiting::* order) {
    return std::ranges::all_of(waiting_, &std::optional<double>::has_value, order);
  };
  const bool day_first = all_read(&Waiting::day_first);
  if (day_first == all_read(&Waiting::month_first)) {
    throw Error(first_doubt_,
                fmt::format("cannot tell whether the day or the month comes first in dates like {}",
                            doubtful_date_),
                {"write them like 2024-05-31"});
  }
  for (const Waiting& date : waiting_) {
    cases[date.index].time = day_first ? date.day_first : date.month_first;
  }
}

}  // namespace assay
