#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/compare/drops.h"
#include "harness/store/changes.h"

namespace assay {

struct HistoryOptions {
  Path folder = "results";
  std::vector<std::string> classifiers;  // Empty: all.
  std::vector<std::string> pins;
  double alpha = 0.05;
  LoadOptions load;
};

// One classifier's runs on a corpus, and on one draw if there are draws. Each is named by its place
// in `points`.
struct Timeline {
  std::string classifier;
  std::string title;                         // In a suite, with its corpus and draw.
  std::vector<RunPoint> points;              // Oldest first.
  std::vector<std::vector<Change>> changes;  // Since the point before, the commit aside.
  std::size_t reference = 0;                 // What the newest is tested against.
  bool pinned = false;
  std::optional<double> could_miss;  // Absent when the newest is the reference.
  std::vector<Drop> drops;           // On the cases of the newest run.
  std::vector<Drop> earlier_drops;   // Those that stood when other cases were last scored.

  bool has_standing_drop() const;
};

struct History {
  std::vector<Timeline> timelines;
  std::optional<double> alpha_a_line;  // Of a suite, whose lines share the chance of a false alarm.
  std::size_t left_out = 0;  // Unfinished runs, shards, subsets, samples, and runs with no answer.

  bool has_standing_drop() const;
};

History read_history(const HistoryOptions& options);

}  // namespace assay
