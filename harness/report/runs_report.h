#pragma once

#include <vector>

#include "harness/report/page.h"
#include "harness/score/summary.h"
#include "harness/suite/suite.h"
#include "support/json/json.h"

namespace assay {

enum class Detail {
  brief,
  screen,  // The answer, and what explains it, in one screen.
  usual,
  full,
};

// What `eval` and `score` show.
struct RunsReport {
  std::vector<RunSummary> runs;
  Detail detail = Detail::usual;
  std::optional<Suite> suite;
};

inline RunsReport report_of(Results results, Detail detail) {
  return {std::move(results.runs), detail, std::move(results.suite)};
}

// "252 cases in 63 groups, 7 labels".
std::string describe_case_counts(const RunSummary& run);

// "test split, a sample". Empty for all of the corpus.
std::string describe_scored_part(const RunRecord& record);

// "banking77, test split, a sample".
std::string describe_scored_corpus(const RunRecord& record);

// What could be learnt from, and what became of copies.
std::string describe_training_side(const RunRecord& record);

// The same as a sentence, with the draw. Empty if nothing was learnt.
std::string describe_training(const RunRecord& record);

// Whether it is overconfident, in a sentence. Empty with no confidences.
std::string describe_calibration(const Calibration& calibration);

std::string describe_majority(const Figures& figures);

// What to expect of a winner on new cases. Empty if that is what it scored.
std::string describe_luck(double accuracy, std::optional<double> expected);

// "30 of 42 replies came from the cache, the oldest 3 h 5 min old". Empty if nothing was asked.
std::string describe_cache(const Usage& usage);

// "$0.20 paid, $1.20 with an empty cache".
std::string describe_cost(const Usage& usage);

// The most accurate first, without those that are no score.
std::vector<const RunSummary*> scored_runs(const RunsReport& report);

void render(const RunsReport& report, Page& page);
void to_json(Json& json, const RunsReport& report);

// Why each run or cell that is no score is none.
std::vector<Error> faults_of(const RunsReport& report);

// What the reader of these runs should know before trusting their figures, each thing once.
std::vector<std::string> warnings_of(const RunsReport& report);

}  // namespace assay
