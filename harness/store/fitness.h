#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "harness/store/run_source.h"

namespace assay {

// What a run may be wanted for. Each asks all that those before it ask.
enum class Purpose {
  score,     // Its figures are shown.
  compare,   // It is called better or worse than another.
  gate,      // It passes or fails.
  history,   // It is a point on its classifier's line.
  baseline,  // Others are judged against it.
};

struct Unfit {
  std::string reason;
  std::string mend;

  Error error(const RunSource& run) const;
};

// What a run's rows tell. All 0 where they have not been read.
struct AnswerCounts {
  std::size_t rows = 0;
  std::size_t errors = 0;
  std::size_t unreached = 0;  // Of the errors.
};

// Why the run cannot serve, if it cannot. Every command that shows or judges runs asks this.
std::optional<Unfit> unfit_for(Purpose purpose, const RunSource& run,
                               const AnswerCounts& answers = {});

// Whether its cases are a part of the corpus on purpose: a sample, a subset or a shard.
bool is_declared_part(const RunSource& run);

}  // namespace assay
