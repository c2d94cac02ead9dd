#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/labels.h"
#include "support/limits.h"

namespace assay {

struct Label {
  std::string name;
  std::string description;
  std::string mitigation;
  std::vector<std::string> signs;  // Short lines that are typical of it.
};

enum class Preprocessing { none, log_excerpt };

// The content of a file that a task names, with where it came from, for error messages.
struct TaskFile {
  std::string origin;
  std::string content;
};

// What the labels mean, and how a text is readied for a classifier.
struct Task {
  std::string name;
  std::string origin;  // "built-in", "made from the corpus's labels", or a file.
  std::string description;
  std::vector<Label> labels;
  std::optional<std::string> abstain;  // The label of an abstention.
  double min_confidence = 0;           // A verdict under this floor is an abstention.
  bool states_floor = false;           // Else a classifier that learns may choose one.
  std::optional<TaskFile> prompt;
  std::optional<TaskFile> rules;
  Preprocessing preprocessing = Preprocessing::none;
  std::optional<std::size_t> excerpt_bytes;  // The budget of a log excerpt, if not the usual one.

  LabelMap other_names;  // That the corpus or the user gives the labels, such as ids.

  LabelScheme scheme;
  bool states_kind = false;  // Else that of the corpus holds.

  bool takes_sets() const { return scheme.kind == TaskKind::multi; }

  // In any of its spellings. Null if there is none.
  const Label* find_label(std::string_view spelling) const;

  // The same for what a classifier said, which may be another name, or have marks round it.
  const Label* label_answered(std::string_view answer) const;
  std::vector<std::string> label_names() const;
};

std::vector<std::string> built_in_tasks();

// A built-in task by name, or a TOML file.
Task load_task(const std::string& name_or_file, const Limits& limits = {});

// The built-in task that has all of `labels`, else a task made from them. One set stands for its
// members, of which a case may have several.
Task task_for_labels(std::span<const std::string> labels);

// As a task file lists them, without the abstain label. Empty for a task that no one wrote.
std::vector<std::string> ordered_labels(const Task& task);

// Ordinal labels that are given no order have that in which a task file lists them.
void set_scheme(Task& task, LabelScheme scheme);

// What the user says of abstentions, in place of what the task does.
struct Abstention {
  std::string label;
  std::optional<double> min_confidence;
};

// A label that the task lacks is added if `may_be_new`, and else is an Error.
void set_abstention(Task& task, const Abstention& given, bool may_be_new);

// Of everything in the task that can change a verdict.
std::string task_hash(const Task& task);

}  // namespace assay
