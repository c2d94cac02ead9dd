#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay {

// Whether a case has one label, any number of them, or one of a scale.
enum class TaskKind : std::uint8_t { single, multi, ordinal };
constexpr std::array<const char*, 3> task_kind_names{"single", "multi", "ordinal"};

inline const char* name_of_kind(TaskKind kind) {
  return task_kind_names.at(static_cast<std::size_t>(kind));
}
std::optional<TaskKind> kind_named(std::string_view name);

// How the labels of a task relate.
struct LabelScheme {
  TaskKind kind = TaskKind::single;
  std::vector<std::string> order;  // Of ordinal labels, lowest first. Empty: that of their numbers.
};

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

  std::optional<TaskKind> kind;
  std::vector<std::string> order;
  std::vector<std::string> columns;  // Of 0 and 1, one for each label.
  std::vector<std::string> annotator_columns;
  bool seeks_annotators = false;  // If so, any columns that hold the same labels are theirs.

  // An order implies that the labels are ordinal.
  std::optional<TaskKind> stated_kind() const {
    return kind || order.empty() ? kind : TaskKind::ordinal;
  }
  bool maps_any() const { return !map.empty() || !predicted_map.empty(); }
  std::string mapped_answer(std::string_view spelling) const;
};

}  // namespace assay
