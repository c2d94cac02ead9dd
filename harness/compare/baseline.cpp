#include "harness/compare/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/score/run_point.h"
#include "harness/store/run_list.h"

namespace assay {
namespace {

bool has_predictions(const RunSource& run) {
  std::error_code absent;
  return std::filesystem::exists(run.predictions, absent);
}

// Old predictions may have been deleted; the digest in metrics.json then stands in.
std::shared_ptr<const LoadedRun> load_earlier(const RunSource& source, const LoadedRun& like,
                                              const LoadOptions& options) {
  if (has_predictions(source)) return std::make_shared<LoadedRun>(load_run(source, options));
  const std::optional<OutcomeDigest> digest = stored_point(source).digest;
  std::optional<LoadedRun> restored = digest ? restored_run(*digest, source, like) : std::nullopt;
  if (!restored)
    throw Error(Place{source.predictions.string()}, "the gate needs this file",
                {"restore it, or delete the run"});
  return std::make_shared<LoadedRun>(std::move(*restored));
}

// A run that started with leave may since have been put among earlier ones.
bool was_judged(const RunSource& run) {
  return run.gate && run.gate->verdict != GateMark::Verdict::started;
}

// The last one. Where cases were taken out and put back, it is the last on these very cases.
std::ptrdiff_t place_of_anchor(const std::vector<RunSource>& line,
                               const std::function<bool(const RunSource&)>& is_on_its_cases) {
  std::optional<std::ptrdiff_t> last;
  for (std::ptrdiff_t at = std::ssize(line) - 1; at >= 0; --at) {
    const std::optional<GateMark>& mark = line[at].gate;
    if (at > 0 && !(mark && mark->anchor)) continue;
    if (is_on_its_cases(line[at])) return at;
    last = last.value_or(at);
    if (mark && mark->verdict == GateMark::Verdict::accepted) break;
  }
  return last.value_or(0);
}

}  // namespace

std::optional<References> references_in(std::vector<RunSource> line, const LoadedRun& run,
                                        const GateOptions& options) {
  const auto is_on_its_cases = [&](const RunSource& earlier) {
    return cases_key(*earlier.record) == cases_key(*run.source.record);
  };
  line.erase(line.begin(), line.begin() + place_of_anchor(line, is_on_its_cases));
  std::erase_if(line, [&](const RunSource& earlier) {
    return !has_predictions(earlier) && !is_on_its_cases(earlier);
  });
  if (line.empty()) return std::nullopt;

  // Runs that were never gated are gated here, in order, on whatever cases they share.
  GateOptions replay = options;
  replay.min_shared = 1;
  const auto first = load_earlier(line.front(), run, options.load);
  References found{first, first};
  for (std::size_t at = 1; at < line.size(); ++at) {
    const bool is_judged = was_judged(line[at]);
    if (is_judged && at + 1 < line.size() && was_judged(line[at + 1])) continue;
    const auto next = load_earlier(line[at], run, options.load);
    if (!is_judged) {
      const JudgedChange change = judge_change(*found.anchor, *found.baseline, *next, replay);
      if (!reasons_in(change.checks).empty() && change.pairing.cases > 0) {
        options.load.file.notify(fmt::format("{} is no baseline, as it would not have passed: {}",
                                             line[at].path.string(),
                                             reasons_in(change.checks).front()));
        continue;
      }
      if (change.moves_anchor &&
          (is_on_its_cases(line[at]) || !is_on_its_cases(found.anchor->source)))
        found.anchor = next;
    }
    found.baseline = next;
  }
  return found;
}

}  // namespace assay
