#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/run/stored_run.h"

namespace assay {

// The runs that `paths` name. A folder of runs stands for the newest of each classifier in it.
// If that one is unfinished, it is refused, or with `pass_over_unfinished` left out with a notice.
std::vector<RunSource> runs_to_judge(const std::vector<std::string>& paths, const Notify& notify,
                                     bool pass_over_unfinished = false);

struct Baseline {
  std::optional<RunSource> source;
  std::string why_none;
};

// `place` itself if it is a run. If it is a folder of runs: the newest whole run that is older than
// `run` and has its classifier's name and its corpus, or else an earlier state of that corpus.
Baseline find_baseline(const RunSource& run, const Path& place, const Notify& notify);

}  // namespace assay
