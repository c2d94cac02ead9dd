#pragma once

#include <string>
#include <string_view>

namespace assay {

// How a spreadsheet shows a number, by a code such as `0.0%` or `dd/mm/yyyy`.
class CellFormat {
 public:
  explicit CellFormat(std::string_view code = "General");

  // The code of a format that a workbook names by number alone.
  static std::string_view built_in_code(int id);

  bool is_time() const { return shows_date_ || shows_clock_; }

  // A date is in ISO 8601, since the order in which it is shown depends on the reader's country.
  std::string shown(double number, bool days_count_from_1904) const;

 private:
  std::string shown_time(double days, bool days_count_from_1904) const;

  std::string before_;
  std::string digits_;  // Such as #,##0.00. Empty for the general format.
  std::string after_;
  bool shows_date_ = false;
  bool shows_clock_ = false;
  bool is_percentage_ = false;
};

}  // namespace assay
