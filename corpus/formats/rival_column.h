#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "corpus/formats/records.h"
#include "corpus/labels.h"
#include "support/error.h"

namespace assay {

// From each class's id to its name, if the file names the classes of this column.
LabelMap ids_of_classes(const Field& field);

// How the values of a column go with the labels in another, which it may be a second form of.
class RivalColumn {
 public:
  void add(std::string_view label, std::string_view value, const Place& place);

  // The share of its rows whose value is one of the labels.
  double share_of_labels() const;

  // Whether it gives the same labels well beyond chance, as an annotator or a model would.
  bool echoes_labels() const;

  // From its values to the labels, if it is the same column under other names, such as ids.
  std::optional<LabelMap> renaming() const;

  // Refuses, unless it is that or agrees in every row. `flag` chooses between the two.
  LabelMap reconcile(std::string_view chosen, std::string_view own, std::string_view what,
                     std::string_view flag) const;

 private:
  struct Seen {
    std::size_t rows = 0;
    Place first;
  };
  std::map<std::pair<std::string, std::string>, Seen> pairs_;  // By label and value.
};

}  // namespace assay
