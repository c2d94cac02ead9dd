#include "harness/compare/gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/compare/baseline.h"
#include "harness/compare/regression.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/store/run_list.h"

namespace assay {
namespace {

using Mark = GateMark::Verdict;

std::optional<References> references_for(const Lineage& lineage, const LoadedRun& run,
                                         const GateOptions& options) {
  if (lineage.runs.empty()) return std::nullopt;
  if (is_history_folder(options.baseline)) return references_in(lineage.runs, run, options);
  const auto named =
      std::make_shared<const LoadedRun>(load_run(lineage.runs.front(), options.load));
  return References{named, named};
}

// What the baseline's suite had, and has not been evaluated since.
std::vector<std::string> cells_lost(const RunSource& baseline, const RunRecord& run,
                                    const NamedRuns& gated) {
  const RunRecord& earlier = *baseline.record;
  const auto came_since = [&](const auto& is_it) {
    return std::ranges::any_of(gated.sources, [&](const RunSource& other) {
      return other.record && other.record->time > earlier.time && is_it(*other.record);
    });
  };
  // Whoever names a run of a suite means that one alone.
  const bool is_all = gated.suite || std::ranges::any_of(gated.paths, is_history_folder);
  std::vector<std::string> lost;
  for (const std::string& name : earlier.corpora) {
    if (name == earlier.corpus.name || std::ranges::count(run.corpora, name) > 0) continue;
    if ((is_all || !run.corpora.empty()) &&
        !came_since([&](const RunRecord& other) { return other.corpus.name == name; }))
      lost.push_back(name);
  }
  if (!is_all || earlier.settings.draw > 1 || earlier.time > run.time) return lost;
  for (const SuiteRecord& suite : list_suite_records(baseline.path.parent_path(), ignore_notice)) {
    if (std::ranges::count(suite.runs, baseline.path.filename().string(), &RunInSuite::folder) == 0)
      continue;
    for (const RunInSuite& cell : suite.runs) {
      const auto is_it = [&](const RunRecord& other) {
        return other.corpus.name == run.corpus.name && other.settings.per_label == cell.per_label &&
               other.settings.draw == cell.draw;
      };
      if (cell.corpus != earlier.corpus.name || cell.classifier != earlier.classifier ||
          came_since(is_it))
        continue;
      lost.push_back(cell.draw == 0
                         ? "the run on all cases"
                         : fmt::format("draw {} of {} a label", cell.draw, cell.per_label));
    }
  }
  return lost;
}

// A suite must not pass by losing a part, nor be judged on other draws.
void check_same_cell(const RunSource& baseline, const RunRecord& run, const NamedRuns& gated,
                     std::vector<GateCheck>& checks) {
  if (const std::vector<std::string> lost = cells_lost(baseline, run, gated); !lost.empty())
    checks.push_back(
        {"missing-cells", GateOutcome::inconclusive, "the suite no longer has " + join_some(lost)});
  const auto draw_of = [](const RunSettings& settings) {
    return std::tuple(settings.per_label, settings.draw, settings.draw > 0 ? settings.seed : 0);
  };
  if (draw_of(baseline.record->settings) == draw_of(run.settings)) return;
  for (GateCheck& check : checks)
    check.outcome = std::min(check.outcome, GateOutcome::inconclusive);
  checks.push_back(
      {"draw", GateOutcome::inconclusive,
       "the baseline learnt from another draw: keep --seed and --per-label as they were"});
}

// Gives whether the run becomes the anchor if it passes.
bool judge_against(const References& earlier, const NamedRuns& gated, const GateOptions& options,
                   GateVerdict& verdict) {
  const LoadedRun& run = *verdict.run.rows;
  const LoadedRun& baseline = *earlier.baseline;
  require_fit(Purpose::baseline, baseline);
  verdict.baseline = baseline.source;
  if (is_history_folder(options.baseline)) {
    verdict.anchor = earlier.anchor->source;
    if (baseline.source.record->corpus.hash != run.source.record->corpus.hash) {
      options.load.file.notify(fmt::format("the corpus {} has changed since the baseline {}",
                                           run.source.record->corpus.name,
                                           baseline.source.path.string()));
    }
  }
  const JudgedChange change = judge_change(*earlier.anchor, baseline, run, options);
  verdict.checks = change.checks;
  if (baseline.source.record && run.source.record)
    check_same_cell(baseline.source, *run.source.record, gated, verdict.checks);
  if (change.checks.front().name != "shared") {
    verdict.comparison = compare(change.pairing, baseline, run, {.alpha = options.alpha});
    verdict.could_miss = drop_that_could_be_missed(change.pairing.leading(), options.alpha);
  }
  return change.moves_anchor;
}

void judge_without_baseline(const Lineage& lineage, const GateOptions& options,
                            GateVerdict& verdict) {
  verdict.why_no_baseline =
      lineage.runs.empty() ? lineage.why_none : "the earlier runs have lost their predictions";
  const bool bounds_alone = options.baseline.empty() && options.baseline_runs.empty() &&
                            !options.bounds.empty() && !options.max_drop && !options.max_broken;
  if (!lineage.may_start) {
    verdict.checks.push_back({"baseline", GateOutcome::inconclusive, verdict.why_no_baseline});
  } else if (!options.allow_missing_baseline && !options.accept && !bounds_alone) {
    throw Error(verdict.why_no_baseline,
                {"if this is the first run, say so with --allow-missing-baseline"});
  }
}

// Nothing where the verdict says too little about the run's place in a history.
std::optional<Mark> mark_for(const GateVerdict& verdict, const GateOptions& options) {
  const RunSource& run = verdict.run.source;
  const std::optional<Mark> before = run.gate ? std::optional(run.gate->verdict) : std::nullopt;
  if (before == Mark::accepted) return std::nullopt;
  if (options.accept && verdict.passed()) return Mark::accepted;
  if (before == Mark::failed) {
    if (verdict.passed()) {
      options.load.file.notify(
          run.path.string() +
          " failed an earlier gate, so it is no baseline until it is gated with --accept");
    }
    return std::nullopt;
  }
  // Losing to a later run is no fault.
  if (verdict.baseline && verdict.baseline->record &&
      verdict.baseline->record->time > run.record->time && !verdict.anchor) {
    return std::nullopt;
  }
  if (verdict.outcome() == GateOutcome::failed) return Mark::failed;
  if (!verdict.passed())
    return before && before != Mark::inconclusive ? std::nullopt
                                                  : std::optional(Mark::inconclusive);
  if (verdict.anchor) return Mark::passed;
  if (before == Mark::inconclusive && verdict.baseline) return Mark::started;
  return !before && !verdict.baseline && options.allow_missing_baseline
             ? std::optional(Mark::started)
             : std::nullopt;
}

void leave_mark(const GateVerdict& verdict, const GateOptions& options, bool moves_anchor,
                std::vector<Path> folders) {
  const RunSource& run = verdict.run.source;
  const std::optional<Mark> kind =
      run.record && !run.rows ? mark_for(verdict, options) : std::nullopt;
  if (!kind) return;
  GateMark mark = run.gate.value_or(GateMark());
  mark.verdict = *kind;
  mark.anchor = kind == Mark::accepted || (kind == Mark::passed && (mark.anchor || moves_anchor));
  mark.reasons = reasons_in(verdict.checks);
  if (verdict.baseline) mark.baseline = verdict.baseline->path.filename().string();
  if (!verdict.replaced.empty()) mark.replaced = verdict.replaced;
  folders.push_back(run.path);
  for (const Path& folder : folders) {
    try {
      write_gate_mark(folder, mark);
    } catch (const Error& error) {
      if (options.accept) throw;
      options.load.file.notify(
          fmt::format("the verdict is not kept with the run: {}", error.what()));
    }
  }
}

GateVerdict judge_run(const RunSource& source, const NamedRuns& gated, GateOptions options) {
  LoadedRun loaded = load_run(source, options.load);
  require_fit(Purpose::gate, loaded);
  GateVerdict verdict{.run = summarise(std::move(loaded))};
  if (source.gate && source.gate->verdict == Mark::accepted && is_history_folder(options.baseline))
    options.accept = true;

  const Lineage lineage = lineage_of(*verdict.run.rows, gated, options);
  verdict.replaced = lineage.replaced;
  for (const RunSource& earlier : lineage.runs) {
    if (earlier.record && source.record && earlier.record->classifier != source.record->classifier)
      verdict.forerunners.insert(earlier.record->classifier);
  }
  bool moves_anchor = false;
  if (const std::optional<References> earlier =
          references_for(lineage, *verdict.run.rows, options)) {
    moves_anchor = judge_against(*earlier, gated, options, verdict);
  } else {
    judge_without_baseline(lineage, options, verdict);
  }
  for (GateCheck& check : verdict.checks) {
    check.can_be_accepted = !check.passed();
    if (options.accept && !check.passed()) check.outcome = GateOutcome::accepted;
  }
  std::ranges::move(judge_alone(verdict.run, options), std::back_inserter(verdict.checks));
  leave_mark(verdict, options, moves_anchor, lineage.copies);
  return verdict;
}

void require_whole(const SuiteRecord& suite) {
  const Place place{suite.file.string()};
  if (suite.is_part())
    throw Error(place, "this is one shard of a suite", {"join them with `assay merge`"});
  if (suite.is_whole()) return;
  throw Error(place,
              suite.failures.empty()
                  ? "the suite is unfinished"
                  : fmt::format("the suite has no score of {} on {}", suite.failures[0].classifier,
                                suite.failures[0].corpus),
              {"the command that started it finishes it"});
}

// A folder of predictions files is judged against those of the same names in another.
std::optional<Path> namesake_in_baseline(const RunSource& run, const NamedRuns& gated,
                                         const Path& baseline) {
  if (run.record || !is_history_folder(baseline)) return std::nullopt;
  const Path file = run_address(run.path).file;
  for (const Path folder : gated.paths) {
    if (is_history_folder(folder) && lies_below(file, folder))
      return baseline / std::filesystem::relative(file, folder);
  }
  return std::nullopt;
}

void check_no_file_is_lost(const NamedRuns& gated, const GateOptions& options,
                           GateVerdict& verdict) {
  if (!namesake_in_baseline(verdict.run.source, gated, options.baseline)) return;
  std::set<std::string> lost;
  for (const Path file : predictions_files_in(options.baseline, ignore_notice)) {
    const Path name = file.lexically_relative(options.baseline);
    if (std::ranges::none_of(gated.paths, [&](const Path& folder) {
          return std::filesystem::exists(folder / name);
        }))
      lost.insert(name);
  }
  if (lost.empty()) return;
  verdict.checks.push_back({"missing-files",
                            options.accept ? GateOutcome::accepted : GateOutcome::inconclusive,
                            "the baseline has files that are missing here: " +
                                join_some(std::vector(lost.begin(), lost.end()))});
}

void check_no_cell_is_lost(const NamedRuns& gated, const GateOptions& options,
                           GateVerdict& verdict) {
  std::vector<std::string> lost;
  for (const RunSource& earlier : options.baseline_runs) {
    const auto is_there = [&](const RunSource& run) { return in_one_cell(run, earlier); };
    if (options.baseline_runs.size() > 1 && std::ranges::none_of(gated.sources, is_there))
      lost.push_back(title_in_suite(earlier));
  }
  if (lost.empty() || std::ranges::count(verdict.checks, "missing-cells", &GateCheck::name) > 0)
    return;
  verdict.checks.push_back({"missing-cells",
                            options.accept ? GateOutcome::accepted : GateOutcome::inconclusive,
                            "the baseline has runs that are missing here: " + join_some(lost)});
}

// A history also holds the last runs on corpora that are no longer evaluated.
bool is_of_an_earlier_corpus(const RunSource& run, const RunSource& newest, const Path& history) {
  return run.record && newest.record && run.corpus != newest.corpus && is_history_folder(history) &&
         lies_below(run.path, history) &&
         std::ranges::count(newest.record->corpora, run.record->corpus.name) == 0;
}

}  // namespace

std::string GateResult::title_of(const GateVerdict& verdict) const {
  const RunSource& run = verdict.run.source;
  return alpha_a_run ? title_in_suite(run) : run.classifier;
}

GateOutcome GateResult::outcome() const {
  return std::ranges::max_element(verdicts, {}, &GateVerdict::outcome)->outcome();
}

std::vector<std::string> GateResult::reasons() const {
  std::vector<std::string> reasons;
  for (const GateVerdict& verdict : verdicts) {
    const std::string prefix = verdicts.size() > 1 ? title_of(verdict) + ": " : "";
    for (const std::string& reason : reasons_in(verdict.checks)) reasons.push_back(prefix + reason);
  }
  return reasons;
}

GateResult gate_runs(const NamedRuns& gated, const GateOptions& options) {
  if (gated.suite) require_whole(*gated.suite);
  std::vector<const RunSource*> newest_first;
  for (const RunSource& source : gated.sources) newest_first.push_back(&source);
  std::ranges::stable_sort(newest_first, std::greater(), [](const RunSource* run) {
    return run->record ? run->record->time : "";
  });
  const RunSource& newest = *newest_first.front();
  const auto is_earlier = [&](const RunSource* run) {
    return is_of_an_earlier_corpus(*run, newest, options.baseline);
  };
  std::erase_if(newest_first, [&](const RunSource* run) {
    return is_earlier(run) && run->gate && run->gate->let_through();
  });
  GateResult result;
  if (newest_first.size() > 1 && std::ranges::any_of(newest_first, [&](const RunSource* run) {
        return run->record ? run->corpus != newest.corpus || run->record->settings.draw > 0
                           : namesake_in_baseline(*run, gated, options.baseline).has_value();
      }))
    result.alpha_a_run = options.alpha / static_cast<double>(newest_first.size());
  // A folder still holds the last run of a classifier that has been replaced. That stops no gate.
  std::map<std::string, std::set<std::string>> retired;
  std::map<const RunSource*, GateVerdict> verdicts;
  for (const RunSource* source : newest_first) {
    const bool is_retired =
        retired[source->corpus].contains(source->classifier) && is_history_folder(options.baseline);
    if (is_retired && source->gate) continue;
    const bool is_left_over = is_retired || is_earlier(source);
    GateOptions own = options;
    own.allow_missing_baseline |= is_left_over;
    own.alpha = result.alpha_a_run.value_or(options.alpha);
    own.baseline =
        namesake_in_baseline(*source, gated, options.baseline).value_or(options.baseline);
    GateVerdict verdict = judge_run(*source, gated, own);
    retired[source->corpus].insert(verdict.forerunners.begin(), verdict.forerunners.end());
    if (!is_retired || verdict.baseline) verdicts.emplace(source, std::move(verdict));
  }
  for (auto& entry : verdicts) result.verdicts.push_back(std::move(entry.second));
  check_no_file_is_lost(gated, options, result.verdicts.front());
  check_no_cell_is_lost(gated, options, result.verdicts.front());
  return result;
}

}  // namespace assay
