#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay {

enum class Split { none, train, validation, test };

// Columns to break figures down by, by name.
using Slices = std::map<std::string, std::string>;

// Numbers known about a case, by name. A missing value has no entry.
using Features = std::map<std::string, double>;

struct Case {
  std::string id;
  std::string text;
  Path file;  // Where the text is, until `prepare_texts` has read it.
  std::string label;
  std::string group;           // Cases that share one stay on one side of a split. May be empty.
  std::optional<double> time;  // Seconds since 1970, or any number that orders the cases.
  Split split = Split::none;
  std::vector<std::string> evidence;  // Gold lines that show why the label holds.
  std::string note;
  bool must_pass = false;
  Features features;
  Slices slices;
  bool is_log = false;  // By its column or its file's name. A task can make any text one.
};

// Ids are unique, and labels that differ only in letter case or outer spaces are spelled one way.
struct Corpus {
  std::string name;
  std::vector<Case> cases;
};

}  // namespace assay
