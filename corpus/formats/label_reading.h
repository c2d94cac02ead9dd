#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "corpus/formats/settle_labels.h"
#include "support/text/name_table.h"

namespace assay {

// What each cell of labels in one file stands for.
class LabelReading {
 public:
  bool has_sets() const { return has_sets_; }
  const SettledLabels& labels() const { return labels_; }

  // Whether any cell comes out otherwise than by `label_key` alone.
  bool changes_any() const;

  // Empty for a row to leave out.
  std::string gold(const std::string& spelling) const { return read(spelling, labels_.gold, true); }
  // Empty for an abstention.
  std::string answer(const std::string& spelling) const {
    return read(spelling, labels_.answers, false);
  }

 private:
  friend class LabelTally;

  std::vector<std::string> members_in(const std::string& spelling) const;
  std::string read(const std::string& spelling,
                   const std::unordered_map<std::string, std::string>& labels, bool is_gold) const;

  SettledLabels labels_;
  bool has_sets_ = false;
  bool changes_form_ = false;  // From lists to labels, or the other way.
  bool pairs_are_indicators_ = false;
  bool blank_is_empty_set_ = false;
};

// Counts a file's labels, and not its sets, of which there may be as many as rows.
class LabelTally {
 public:
  void add(const LabelUse& use);

  // A list of several labels implies sets, and lists of at most one are single labels.
  LabelReading settle(LabelOptions options, const LabelMap& other_names,
                      const std::string& file) const;

  std::vector<std::string> spellings() const;

 private:
  bool has_sets(const LabelOptions& options) const;

  std::map<std::string, LabelUse> plain_;
  std::map<std::string, LabelUse> members_;
  bool has_gold_sets_ = false;
  bool has_answer_sets_ = false;
  std::optional<Place> several_gold_;
  std::optional<Place> several_answers_;
  LabelUse empty_;
};

// Adds the keys of a label, or of a set's members, to those that count towards the limit.
void add_label_keys(std::string_view spelling, NameTable& keys);

}  // namespace assay
