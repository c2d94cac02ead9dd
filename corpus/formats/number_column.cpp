#include "corpus/formats/number_column.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text/text.h"

namespace assay {

void NumberColumn::add(const Field& field, std::size_t index, const Place& place, char delimiter) {
  if (!std::isnan(field.number)) return;
  std::string_view cell = trim(field.value);
  cell.remove_prefix(std::min(cell.find_first_of("0123456789,."), cell.size()));
  const std::size_t last = cell.find_last_of(",.");
  if (last == cell.npos) {
    has_whole_numbers_ = true;
    return;
  }
  const char mark = cell[last];
  const bool is_doubtful = last >= 1 && last <= 3 && cell.size() == last + 4 &&
                           cell.front() != '0' &&
                           std::ranges::count_if(cell, is_digit) + 1 == std::ssize(cell);
  if (!is_doubtful) {
    const bool is_decimal = cell.find(mark) == last;
    ((mark == '.') == is_decimal ? shows_point_ : shows_comma_) = true;
    return;
  }
  if (doubtful_.empty()) {
    first_place_ = place;
    first_cell_ = trim(field.value);
    name_ = field.name;
  }
  // A program that writes 950 for 950.0 would not write 1.200 for 1.2.
  point_may_group_ = point_may_group_ || delimiter == ';' || cell.back() == '0';
  doubtful_.push_back({index, mark, std::round(1000 * number_in(field).value_or(0))});
}

void NumberColumn::settle(char decimal_mark,
                          const std::function<void(std::size_t index, double number)>& mend) const {
  if (doubtful_.empty()) return;
  if (decimal_mark == 0 && shows_point_ != shows_comma_) decimal_mark = shows_point_ ? '.' : ',';
  const bool all_points = std::ranges::count(doubtful_, ',', &Doubtful::mark) == 0;
  if (decimal_mark == 0 && !shows_comma_ && all_points && !(has_whole_numbers_ && point_may_group_))
    decimal_mark = '.';
  if (decimal_mark == 0) {
    throw Error(first_place_,
                fmt::format("cannot tell whether {} in \"{}\" has decimals or thousands",
                            first_cell_, name_),
                {"say which mark is the decimal one: --decimal-mark point, or comma"});
  }
  for (const Doubtful& cell : doubtful_) {
    if (cell.mark != decimal_mark) mend(cell.index, cell.grouped);
  }
}

}  // namespace assay
