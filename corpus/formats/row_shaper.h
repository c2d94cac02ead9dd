#pragma once

#include <deque>
#include <string>
#include <vector>

#include "corpus/formats/indicator_columns.h"
#include "corpus/formats/loose_json.h"
#include "corpus/formats/records.h"
#include "support/json/json.h"

namespace assay {

// Brings what is nested in a row to its top.
class RowShaper {
 public:
  // Chosen columns that are dotted paths, such as data.text, become fields of that name.
  // With `knows_exports`, so do the text and the label of Label Studio's tasks and of chats.
  RowShaper(std::string file, std::string label_column, std::vector<std::string> other_columns,
            bool knows_exports, IndicatorColumns indicators);

  // Valid until the next call.
  Record shaped(const Record& record) {
    return indicators_.folded(paths_.empty() && !knows_exports_ && !may_be_zero_shot_ &&
                                      !may_be_verdicts_
                                  ? record
                                  : reshaped(record));
  }

 private:
  Record reshaped(const Record& record);
  const Field* field_named(std::string_view key) const;
  const LooseJson& nested_in(std::string_view key);
  void remove(std::string_view key);
  void add_text(std::string_view name, std::string text);
  void follow(const std::string& path, std::vector<std::string>& roots);
  void unwrap_label_studio(const LooseJson& data, const LooseJson& annotations);
  void add_label_studio_answers(std::string_view name, const Json& by_annotator, bool is_label);
  void unwrap_chat(std::string_view key);
  void join_labels_and_scores();

  Place place_;
  std::vector<std::string> paths_;
  bool knows_exports_;
  std::string label_column_;
  IndicatorColumns indicators_;
  std::string question_;  // The one that Label Studio's tasks have answered so far.
  bool is_first_ = true;
  bool may_be_verdicts_ = !knows_exports_;
  bool may_be_zero_shot_ = !knows_exports_;  // Until a row of predictions has no "scores".
  std::vector<Field> fields_;
  std::deque<LooseJson> parsed_;  // These two hold what the fields refer to.
  std::deque<std::string> texts_;
};

}  // namespace assay
