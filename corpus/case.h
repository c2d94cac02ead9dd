#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "corpus/labels.h"
#include "support/io/files.h"

namespace assay {

enum class Split { none, train, validation, test };

// Columns to break figures down by, by name.
using Slices = std::map<std::string, std::string>;

// Numbers known about a case, by name. A missing value has no entry.
using Features = std::map<std::string, double>;

// The texts of a case that has several, such as a premise and a hypothesis, by name and in order.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// As one text: each on a line of its own, after its name.
inline std::string joined_text(const NamedTexts& texts) {
  std::string joined;
  for (const auto& [name, text] : texts)
    joined.append(joined.empty() ? "" : "\n").append(name).append(": ").append(text);
  return joined;
}

// Each annotator's label, sorted by annotator.
using Annotations = std::vector<std::pair<std::string, std::string>>;

struct Case {
  std::string id;
  std::string text;
  Path file;                   // Where the text is, until `prepare_texts` has read it.
  std::string label;           // Or a set of them; see label_sets.h.
  std::string group;           // Cases that share one stay on one side of a split. May be empty.
  std::optional<double> time;  // Seconds since 1970, or any number that orders the cases.
  Split split = Split::none;
  std::vector<std::string> evidence;  // Gold lines that show why the label holds.
  std::string note;
  bool must_pass = false;
  Features features;
  Slices slices;
  bool is_log = false;    // By its column or its file's name. A task can make any text one.
  std::string text_name;  // The column of its one text.
  NamedTexts texts;       // If it has several; `text` is then all of them, joined.
  std::shared_ptr<const Slices> shown_slices;  // To classifiers, if some slices hint at the label.
  std::optional<double> weight;                // In figures, and not in training.
  Annotations annotations;
  bool label_is_voted = false;  // Whether it comes from those, for want of a stated one.
};

// Ids are unique, and each label is spelled one way.
struct Corpus {
  std::string name;
  std::vector<Case> cases;
  std::size_t unlabelled = 0;  // Rows that were left out for having no label.
  LabelMap other_names;        // That the file or the user gives the labels, such as ids.
  std::string folder;          // The name of the one that it lies in, if its path had one.
  LabelScheme scheme;
  std::size_t ties = 0;  // Voted labels that a rule had to settle.
};

}  // namespace assay
