#include "harness/compare/lineage.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/compare/corpora.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/score/run_point.h"
#include "harness/store/run_list.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Runs = std::vector<RunSource>;
using Lines = std::map<std::string, Runs>;

// A copy of a run is still that run.
bool is_same_run(const RunSource& a, const RunSource& b) {
  std::error_code absent;
  const RunAddress first = run_address(a.predictions);
  const RunAddress second = run_address(b.predictions);
  if (std::filesystem::equivalent(first.file, second.file, absent)) return first.run == second.run;
  return a.record && b.record && a.record->time == b.record->time &&
         a.record->classifier == b.record->classifier && run_key(*a.record) == run_key(*b.record);
}

Lineage cannot_tell_which(const std::string& name, const std::vector<std::string>& gone) {
  return {.why_none =
              fmt::format("{} is new, and may have replaced any of {}; give a run of that one as "
                          "--baseline, or evaluate them all together",
                          name, join_some(gone))};
}

// Keeps those that match, unless none does.
template <typename Test>
void narrow(Runs& runs, Test matches) {
  if (std::ranges::any_of(runs, matches)) std::erase_if(runs, std::not_fn(matches));
}

// Of the copies of a run, the one with the worst verdict stays.
void drop_second_copies(Runs& runs) {
  const auto verdict = [](const RunSource& run) {
    return run.gate ? std::optional(run.gate->verdict) : std::nullopt;
  };
  Runs kept;
  for (RunSource& run : runs) {
    auto same = kept.rbegin();
    while (same != kept.rend() && same->record->time == run.record->time &&
           !is_same_run(*same, run))
      ++same;
    if (same == kept.rend() || same->record->time != run.record->time) {
      kept.push_back(std::move(run));
    } else if (verdict(run) > verdict(*same)) {
      *same = std::move(run);
    }
  }
  runs = std::move(kept);
}

bool is_no_point(const RunSource& run) {
  if (unfit_for(Purpose::history, run)) return true;
  try {
    return stored_point(run).unfit().has_value();
  } catch (const Error&) {
    return false;  // Its predictions will tell.
  }
}

// Whether it is on some state of the run's corpus, whatever the files are called.
bool shares_cases(const RunSource& earlier, const LoadedRun& run) {
  const CorpusStamp& corpus = run.source.record->corpus;
  if (earlier.record->corpus.hash == corpus.hash) return true;
  try {
    const LoadedRun other = load_run(earlier, {});
    return share_ids(other, run) || share_texts(other, run);
  } catch (const Error&) {
    return earlier.record->corpus.name == corpus.name;
  }
}

// Those of a suite's other corpora, sizes and draws.
void drop_other_cells(Runs& runs, const RunSource& run, const NamedRuns& gated) {
  const RunRecord& record = *run.record;
  std::set<std::string> other_corpora;
  for (const RunSource& other : gated.sources) {
    if (other.record && other.corpus != run.corpus &&
        other.record->corpus.name != record.corpus.name)
      other_corpora.insert(other.record->corpus.name);
  }
  std::erase_if(runs, [&](const RunSource& earlier) {
    const RunSettings& settings = earlier.record->settings;
    return settings.per_label != record.settings.per_label ||
           settings.draw != record.settings.draw || are_side_by_side(*earlier.record, record) ||
           other_corpora.contains(earlier.record->corpus.name);
  });
}

// Leaves the runs that are most like this one, and gives those that did not pass their gate.
Runs keep_comparable(Runs& runs, const LoadedRun& run, bool is_in_history) {
  const RunRecord& record = *run.source.record;
  RunSource named = run.source;
  std::map<std::string, bool> known;
  const auto is_related = [&](const RunSource& earlier) {
    const auto [entry, is_new] = known.try_emplace(cases_key(*earlier.record));
    if (is_new) entry->second = shares_cases(earlier, run);
    return entry->second;
  };
  const auto is_older = [&](const RunSource& earlier) {
    return earlier.record->time < record.time;
  };
  std::erase_if(runs, [&](const RunSource& earlier) {
    return (is_in_history && !is_older(earlier)) || is_no_point(earlier) ||
           (earlier.record->corpus.name != record.corpus.name && !is_related(earlier));
  });
  const auto is_stopped = [](const RunSource& earlier) {
    return unfit_for(Purpose::baseline, earlier).has_value();
  };
  Runs stopped;
  std::ranges::copy_if(runs, std::back_inserter(stopped), is_stopped);
  std::erase_if(runs, is_stopped);
  narrow(runs, is_related);
  // Translations of one corpus have the same ids and labels.
  std::vector<RunSource*> all{&named};
  for (RunSource& earlier : runs) all.push_back(&earlier);
  name_corpora(std::move(all));
  narrow(runs, [&](const RunSource& earlier) { return earlier.corpus == named.corpus; });
  narrow(runs, [&](const RunSource& earlier) {
    return earlier.record->settings.scored_on == record.settings.scored_on;
  });
  narrow(runs, [&](const RunSource& earlier) {
    return !earlier.record->settings.limit ||
           earlier.record->settings.limit == record.settings.limit;
  });
  narrow(runs, is_older);
  return stopped;
}

void take_over(Lines& lines, const std::string& name, const std::string& replaced) {
  auto old = lines.extract(replaced);
  if (old.empty()) return;
  Runs& line = lines[name];
  std::ranges::move(old.mapped(), std::back_inserter(line));
  std::ranges::stable_sort(line, {},
                           [](const RunSource& run) { return std::string_view(run.record->time); });
}

// Each classifier that has not been replaced, with its runs and those of its forerunners.
Lines lines_in(const Runs& runs) {
  Lines lines;
  for (const RunSource& run : runs) {
    if (run.gate) {
      for (const std::string& replaced : run.gate->replaced)
        take_over(lines, run.classifier, replaced);
    }
    lines[run.classifier].push_back(run);
  }
  return lines;
}

// The classifiers of the history that have never been run beside this one.
std::vector<std::string> gone_from(const Lines& lines, const RunRecord& record,
                                   const NamedRuns& gated, const Path& history) {
  std::set<std::string> beside(record.beside.begin(), record.beside.end());
  beside.insert(record.classifier);
  if (const auto own = lines.find(record.classifier); own != lines.end()) {
    for (const RunSource& run : own->second)
      beside.insert(run.record->beside.begin(), run.record->beside.end());
  }
  // An older run that the history already holds is left over from another day.
  for (const RunSource& other : gated.sources) {
    if (!other.record) continue;
    const auto line = lines.find(other.record->classifier);
    if (line == lines.end()) continue;
    const auto is_it = [&](const RunSource& held) { return is_same_run(held, other); };
    const bool is_held =
        lies_below(other.path, history) || std::ranges::any_of(line->second, is_it);
    if (other.record->time >= record.time || !is_held) beside.insert(line->first);
  }
  std::vector<std::string> gone;
  for (const auto& entry : lines) {
    if (!beside.contains(entry.first)) gone.push_back(entry.first);
  }
  return gone;
}

// A name must not earn a history of its own just by being evaluated twice before it is gated.
bool is_established(const Lines& lines, const std::string& name,
                    const std::vector<std::string>& gone, const NamedRuns& gated,
                    const Path& history) {
  const auto was_gated = [&](const std::string& classifier) {
    return std::ranges::any_of(lines.at(classifier),
                               [](const RunSource& run) { return run.gate.has_value(); });
  };
  const auto is_a_try = [&](const RunSource& run) {
    return std::ranges::any_of(gated.paths, [&](const Path& path) {
      return lies_below(path, history) && lies_below(run.path, path);
    });
  };
  if (!lines.contains(name)) return false;
  return was_gated(name) ||
         (std::ranges::none_of(gone, was_gated) && !std::ranges::all_of(lines.at(name), is_a_try));
}

Lineage line_of(const RunRecord& record, const Runs& runs, const NamedRuns& gated,
                const Path& history) {
  const std::string& name = record.classifier;
  Lines lines = lines_in(runs);
  std::vector<std::string> gone = gone_from(lines, record, gated, history);
  if (is_established(lines, name, gone, gated, history)) return {.runs = lines[name]};
  if (gone.size() > 1) return cannot_tell_which(name, gone);
  if (!gone.empty()) take_over(lines, name, gone.front());
  Lineage lineage{.runs = lines[name], .replaced = gone};
  if (lineage.runs.empty()) {  // It may have been replaced, and come back beside its successor.
    std::ranges::copy_if(runs, std::back_inserter(lineage.runs),
                         [&](const RunSource& run) { return run.classifier == name; });
  }
  if (lineage.runs.empty()) {
    lineage.why_none =
        fmt::format("{} has no earlier whole run of {} on this corpus", history.string(), name);
    lineage.may_start = true;
  }
  return lineage;
}

Lineage lineage_in_history(const LoadedRun& run, const NamedRuns& gated,
                           const GateOptions& options) {
  const Path& history = options.baseline;
  if (!run.source.record) {
    throw Error(Place{run.source.path.string()},
                "a predictions file has no name or time to find a baseline by",
                {"give --baseline one run or file, not a folder of runs"});
  }
  std::size_t unreadable = 0;
  Runs runs = list_runs(history, [&](const std::string& notice) {
    ++unreadable;
    options.load.file.notify(notice);
  });
  std::vector<Path> copies;
  std::erase_if(runs, [&](const RunSource& other) {
    if (!is_same_run(other, run.source)) return false;
    copies.push_back(other.path);
    return true;
  });
  drop_second_copies(runs);
  drop_other_cells(runs, run.source, gated);
  const Runs stopped = keep_comparable(runs, run, !copies.empty());
  Lineage lineage = line_of(*run.source.record, runs, gated, history);
  lineage.copies = std::move(copies);
  // A first run that missed a bound does not bar a second from trying to meet it.
  const bool has_bounds = !options.bounds.empty() || !run.outcomes.must_pass.empty();
  const auto bar = std::ranges::find_if(stopped, [&](const RunSource& other) {
    return (runs.empty() || other.classifier == run.source.record->classifier) &&
           (other.gate->baseline || !has_bounds);
  });
  if (lineage.may_start && (bar != stopped.end() || unreadable > 0)) {
    lineage.may_start = false;
    lineage.why_none =
        bar != stopped.end()
            ? fmt::format("no earlier run in {} passed its gate", history.string())
            : fmt::format("{} in {} cannot be read", counted(unreadable, "run"), history.string());
  }
  return lineage;
}

// Of a file with several runs, such as promptfoo's: the one of the same name, or the one that is
// gone.
Lineage lineage_in_log(const std::vector<NamedRun>& logged, const RunSource& run,
                       const NamedRuns& gated, const Path& log) {
  const auto name_of = [](const RunSource& source) {
    const std::vector<NamedRun> own = runs_in_tool_log(source.path);
    return own.empty() ? source.classifier : own.front().name;
  };
  const std::string name = name_of(run);
  const auto run_named = [&](const std::string& wanted) {
    return find_run(std::ranges::find(logged, wanted, &NamedRun::name)->path);
  };
  std::vector<std::string> gone;
  for (const NamedRun& earlier : logged) {
    if (earlier.name == name) return {.runs = {run_named(name)}};
    gone.push_back(earlier.name);
  }
  for (const RunSource& other : gated.sources) std::erase(gone, name_of(other));
  if (gone.size() > 1) {
    Lineage unknown = cannot_tell_which(name, gone);
    unknown.why_none += fmt::format("; '{}#1' is the file's first", log.string());
    return unknown;
  }
  if (!gone.empty()) return {.runs = {run_named(gone.front())}, .replaced = gone};
  return {.why_none = fmt::format("{} holds no run \"{}\"", log.string(), name), .may_start = true};
}

// That of the same name in the same cell, or else the only one there that is gone.
Lineage lineage_among(Runs earlier, const RunSource& run, const NamedRuns& gated) {
  if (earlier.size() == 1) return {.runs = earlier};
  std::erase_if(earlier, [&](const RunSource& other) { return !in_one_cell(other, run); });
  const auto namesake = std::ranges::find(earlier, run.classifier, &RunSource::classifier);
  if (namesake != earlier.end()) return {.runs = {*namesake}};
  std::erase_if(earlier, [&](const RunSource& other) {
    return std::ranges::count(gated.sources, other.classifier, &RunSource::classifier) > 0;
  });
  std::vector<std::string> gone;
  for (const RunSource& other : earlier) gone.push_back(other.classifier);
  if (gone.size() > 1) return cannot_tell_which(run.classifier, gone);
  return {.runs = earlier,
          .replaced = gone,
          .why_none = "the baseline has no run of " + title_in_suite(run),
          .may_start = true};
}

}  // namespace

bool in_one_cell(const RunSource& a, const RunSource& b) {
  const auto cell_of = [](const RunSource& run) {
    const RunSettings settings = run.record ? run.record->settings : RunSettings();
    return std::tuple(run.corpus, run.seed, settings.per_label, settings.draw);
  };
  return cell_of(a) == cell_of(b);
}

bool lies_below(const Path& path, const Path& folder) {
  const Path way = std::filesystem::weakly_canonical(path).lexically_relative(
      std::filesystem::weakly_canonical(folder));
  return !way.empty() && way != "." && *way.begin() != "..";
}

Lineage lineage_of(const LoadedRun& run, const NamedRuns& gated, const GateOptions& options) {
  const Path& place = options.baseline;
  if (!options.baseline_runs.empty())
    return lineage_among(options.baseline_runs, run.source, gated);
  if (place.empty()) return {.why_none = "no --baseline was given", .may_start = true};
  std::error_code absent;
  if (place != "-" && !std::filesystem::exists(run_address(place).file, absent)) {
    return {.why_none = fmt::format("the baseline {} does not exist", place.string()),
            .may_start = true};
  }
  if (is_history_folder(place)) return lineage_in_history(run, gated, options);
  const std::vector<NamedRun> logged = runs_in_tool_log(place);
  Lineage lineage = logged.size() > 1 ? lineage_in_log(logged, run.source, gated, place)
                                      : Lineage{.runs = {find_run(place)}};
  if (!lineage.runs.empty() && is_same_run(run.source, lineage.runs.front())) {
    return {.why_none = fmt::format("{} cannot be its own baseline", run.source.path.string()),
            .may_start = true};
  }
  return lineage;
}

}  // namespace assay
