#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "corpus/formats/records.h"
#include "corpus/labels.h"

namespace assay {

// Turns a column of 0 and 1 for each label into the one field "label". Among predictions, columns
// such as pred_LABEL and prob_LABEL become "predicted" and "probabilities".
class IndicatorColumns {
 public:
  // It finds none.
  IndicatorColumns() = default;

  // `other_columns` are those that the user chose for something else.
  IndicatorColumns(std::string file, const LabelOptions& labels,
                   const std::vector<std::string>& other_columns, bool of_predictions);

  // The first row decides whether there are any. Valid until the next call.
  Record folded(const Record& record) { return labels_ == nullptr ? record : fold(record); }

 private:
  enum class Side : std::uint8_t { none, gold, answer, chance };

  struct Indicator {
    Side side = Side::none;
    std::string label;
  };

  Record fold(const Record& record);
  void take_named(const Record& first);
  void find_in_corpus(const Record& first);
  void find_in_predictions(const Record& first);
  bool is_on(const Field& field) const;

  Place place_;
  const LabelOptions* labels_ = nullptr;
  std::set<std::string> other_keys_;
  bool of_predictions_ = false;
  bool takes_new_keys_ = false;  // A row of JSON may leave out the labels that it lacks.
  bool has_zeros_ = false;
  std::size_t blank_line_ = 0;
  std::map<std::string, Indicator, std::less<>> by_name_;
  std::vector<Field> fields_;
  std::array<std::string, 3> texts_;
};

}  // namespace assay
