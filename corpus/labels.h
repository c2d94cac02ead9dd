#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay {

// Equal for spellings of one label: letter case aside, with spaces or hyphens for underscores, and
// with 1.0, True and LABEL_1 as 1.
std::string label_key(std::string_view spelling);

// Without the quotes, emphasis, bullet and full stop that models put round a label.
std::string_view without_marks(std::string_view answer);

// How pandas, R, databases and spreadsheets write a missing value.
bool means_nothing(std::string_view text);

// Spellings, each with the label that it stands for.
using LabelMap = std::vector<std::pair<std::string, std::string>>;

std::optional<std::string> mapped_label(const LabelMap& map, std::string_view spelling);

// What the user says of a file's labels.
struct LabelOptions {
  LabelMap map;
  LabelMap predicted_map;  // For predictions alone, before `map`.
  std::string separator;
  bool skip_unlabelled = false;
  std::vector<std::string> listed;  // By the task. These are labels, whatever they look like.

  bool maps_any() const { return !map.empty() || !predicted_map.empty(); }
  std::string mapped_answer(std::string_view spelling) const;
};

}  // namespace assay
