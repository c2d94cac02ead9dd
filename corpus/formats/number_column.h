#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "corpus/formats/records.h"

namespace assay {

// "1.200" and "1,200" are 1.2 or 1200. The column's other cells tell which mark is the decimal one.
class NumberColumn {
 public:
  // `field` is a number, which `number_in` has read as if its one mark were decimal.
  void add(const Field& field, std::size_t index, const Place& place, char delimiter);

  // Gives `mend` the cells whose mark groups thousands. `decimal_mark` is the user's word, or 0.
  void settle(char decimal_mark,
              const std::function<void(std::size_t index, double number)>& mend) const;

 private:
  struct Doubtful {
    std::size_t index;
    char mark;
    double grouped;
  };

  std::vector<Doubtful> doubtful_;
  Place first_place_;
  std::string first_cell_;
  std::string name_;
  bool shows_point_ = false;  // As the decimal mark.
  bool shows_comma_ = false;
  bool has_whole_numbers_ = false;
  bool point_may_group_ = false;
};

}  // namespace assay
