#include "harness/store/fitness.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"

namespace assay {
namespace {

std::optional<Unfit> why_no_score(const RunSource& run, const AnswerCounts& answers) {
  const RunStatus status = run.record ? run.record->status : RunStatus::finished;
  if (status == RunStatus::running) {
    return Unfit{"the run is unfinished", "the command that started it finishes it"};
  }
  if (status == RunStatus::unreached || answers.unreached > 0) {
    return Unfit{fmt::format("the run is unfinished: {} never got through",
                             answers.unreached > 0 ? counted(answers.unreached, "request")
                                                   : "some requests"),
                 "the answers so far are kept, and the command that made it asks for the rest"};
  }
  if (answers.rows > 0 && answers.errors == answers.rows) {
    return Unfit{fmt::format("no case was answered, of {}", with_commas(answers.rows)),
                 "`assay report RUN --format csv` lists the errors"};
  }
  return std::nullopt;
}

std::optional<Unfit> why_not_whole(Purpose purpose, const RunSettings& settings) {
  const auto is_choice = [](const std::string& filter) { return filter.starts_with("--wrong-in"); };
  if (purpose >= Purpose::compare && std::ranges::any_of(settings.subset, is_choice)) {
    return Unfit{"its cases are those that another run got wrong, so it cannot show what broke",
                 "for a verdict or a baseline, run it without --wrong-in"};
  }
  if (purpose >= Purpose::gate && settings.shard && settings.shard->count > 1) {
    return Unfit{"the run is one shard, and the others may hold a fault",
                 "join them with `assay merge`"};
  }
  if (purpose >= Purpose::history && !settings.subset.empty()) {
    return Unfit{"the run is a subset, and a subset is never a baseline",
                 "make it without --where"};
  }
  return std::nullopt;
}

}  // namespace

Error Unfit::error(const RunSource& run) const {
  return {Place{run.path.string()}, reason, {mend}};
}

std::optional<Unfit> unfit_for(Purpose purpose, const RunSource& run, const AnswerCounts& answers) {
  if (auto unfit = why_no_score(run, answers)) return unfit;
  if (auto unfit = run.record ? why_not_whole(purpose, run.record->settings) : std::nullopt)
    return unfit;
  if (purpose == Purpose::baseline && run.gate && !run.gate->let_through()) {
    return Unfit{
        "the run did not pass its gate, so it is no baseline: " + join(run.gate->reasons, "; "),
        "if that change is meant, gate the run again with --accept"};
  }
  return std::nullopt;
}

bool is_declared_part(const RunSource& run) {
  if (!run.record) return false;
  const RunSettings& settings = run.record->settings;
  return settings.limit || !settings.subset.empty() ||
         (settings.shard && settings.shard->count > 1);
}

}  // namespace assay
