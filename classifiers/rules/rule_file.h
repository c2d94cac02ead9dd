#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "corpus/task.h"
#include "support/error.h"
#include "support/limits.h"

namespace assay {

struct Pattern {
  std::string text;
  Place place;
};

// Matches a line when any of them does.
using Patterns = std::vector<Pattern>;

struct Rule {
  std::string label;    // As the rule's own file has it. `overrides` and discounts name either.
  std::string verdict;  // The task's label that it speaks for.
  double weight = 1;
  std::string explanation;
  Patterns patterns;
  Patterns unless;                     // Must not match the same line.
  Patterns with;                       // If there are any, must match some line.
  Patterns without;                    // Must match no line.
  std::vector<std::string> overrides;  // Labels whose rules do not count on the same line.
};

// Lessens what rules count for on the lines that it matches.
struct Discount {
  Patterns patterns;
  Patterns unless;
  double factor = 0;
  std::size_t before = 0;           // It reaches this many lines up, too.
  std::vector<std::string> labels;  // Empty for every label.
  // In place of `patterns`: it lessens every line that has none of these within `reach` lines, on
  // its own side of any `fence`.
  Patterns away_from;
  Patterns fence;
  std::size_t reach = 0;
};

// How often a verdict with this score and no rival is right.
struct CalibrationPoint {
  double score = 0;
  double confidence = 0;
};

struct RuleFile {
  std::vector<Rule> rules;
  std::vector<Discount> discounts;
  std::vector<CalibrationPoint> calibration;  // By rising score.
  std::string hash;                           // Of the file and all that it includes.
};

enum class RuleHome { disk, built_in };

// Follows `include`. Every rule's verdict is a label of `task`; patterns are not yet checked.
RuleFile read_rule_file(const TaskFile& file, RuleHome home, const Task& task,
                        const Limits& limits);

}  // namespace assay
