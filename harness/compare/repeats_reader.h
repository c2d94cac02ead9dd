#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "harness/import/prediction_reader.h"

namespace assay {

// What happened each time that one case was tried.
struct RepeatedCase {
  std::string id;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::vector<double> scores;
  std::string label;                           // Gold, where known.
  std::map<std::string, std::size_t> answers;  // How often each label was predicted.
};

// From a run, a predictions file, one list a case, or rows of `id` with `passed` or `score`.
// Numbers in lists are passes if all are 0 or 1, unless `numbers_are_scores`.
std::vector<RepeatedCase> read_repeats(const Path& path, const PredictionFileOptions& options,
                                       bool numbers_are_scores);

}  // namespace assay
