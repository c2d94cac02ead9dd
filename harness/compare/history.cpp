#include "harness/compare/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "harness/compare/corpora.h"
#include "harness/compare/named_runs.h"
#include "harness/compare/regression.h"
#include "harness/store/run_list.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct LineKey {
  std::string corpus;
  std::string classifier;
  std::size_t per_label = 0;
  std::uint64_t seed = 0;  // Of the draws.
  std::size_t draw = 0;
  TaskKind kind = TaskKind::single;

  auto operator<=>(const LineKey&) const = default;
};

using RunsByLine = std::map<LineKey, std::vector<RunSource>>;

LineKey line_of_run(const RunSource& run, const std::string& classifier) {
  const RunSettings& settings = run.record->settings;
  return {run.corpus,         classifier,
          settings.per_label, settings.draw > 0 ? settings.seed : 0,
          settings.draw,      run.record->task.scheme.kind};
}

constexpr double share_for_earlier_cases = 0.2;  // Of alpha.

// A quick --limit run must not hide a drop on the corpus that it samples.
void leave_out_samples(std::vector<RunSource>& runs) {
  const auto is_sample = [](const RunSource& run) {
    return run.record->settings.limit.has_value();
  };
  if (!std::ranges::all_of(runs, is_sample)) std::erase_if(runs, is_sample);
}

RunsByLine whole_runs(const HistoryOptions& options, std::size_t& left_out) {
  const Place place{options.folder.string()};
  if (!is_history_folder(options.folder)) {
    throw Error(place, "this is not a folder of runs",
                {"name the folder that `assay eval --out` writes to"});
  }
  RunsByLine by_line;
  std::vector<RunSource> all = list_runs(options.folder, options.load.file.notify);
  name_corpora(all);
  for (RunSource& run : all) {
    if (!unfit_for(Purpose::history, run)) {
      std::vector<RunSource>& line = by_line[line_of_run(run, run.classifier)];
      // The gate found that it took another's place, so a drop from that one is its own.
      if (line.empty() && run.gate && !run.gate->replaced.empty() &&
          by_line.contains(line_of_run(run, run.gate->replaced.front()))) {
        line = by_line[line_of_run(run, run.gate->replaced.front())];
      }
      line.push_back(std::move(run));
    } else {
      ++left_out;
    }
  }
  if (by_line.empty()) {
    throw Error(
        place, "there is no whole run here",
        {left_out == 0 ? "`assay eval` makes one"
                       : "subsets and unfinished runs do not count; `assay merge` joins shards"});
  }
  for (auto& [name, runs] : by_line) {
    left_out += runs.size();
    leave_out_samples(runs);
    left_out -= runs.size();
  }
  return by_line;
}

std::vector<std::string> names_in(const RunsByLine& runs) {
  std::set<std::string> names;
  for (const auto& entry : runs) names.insert(entry.first.classifier);
  return {names.begin(), names.end()};
}

RunsByLine chosen_from(RunsByLine runs, const std::vector<std::string>& names) {
  const std::vector<std::string> known = names_in(runs);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    throw Error(fmt::format("no whole run is of the classifier \"{}\"", name),
                {suggest(name, known)});
  }
  std::erase_if(runs, [&](const auto& line) {
    return !names.empty() && std::ranges::count(names, line.first.classifier) == 0;
  });
  return runs;
}

// A pin goes to the classifier of its name, or to the only one; in a suite, to its line there.
LineKey line_for_pin(const RunSource& pin, const RunsByLine& runs) {
  const std::vector<std::string> names = names_in(runs);
  const std::string name = names.size() == 1 ? names.front() : pin.classifier;
  std::optional<LineKey> found;
  for (const auto& [key, sources] : runs) {
    const RunRecord& newest = *sources.back().record;
    const bool fits = pin.record && cases_key(newest) == cases_key(*pin.record) &&
                      std::pair(key.per_label, key.draw) ==
                          std::pair(pin.record->settings.per_label, pin.record->settings.draw);
    if (key.classifier == name && (!found || fits)) found = key;
  }
  if (found) return *found;
  throw Error(Place{pin.path.string()},
              fmt::format("the pin is of \"{}\", which has no history here", name),
              {"choose one classifier for it with -c: " + join_some(names)});
}

std::map<LineKey, RunPoint> read_pins(const HistoryOptions& options, const RunsByLine& runs) {
  std::map<LineKey, RunPoint> pins;
  for (const RunSource& pin : find_named_runs(options.pins, options.load.file.notify).sources) {
    if (const std::optional<Unfit> unfit = unfit_for(Purpose::history, pin))
      throw unfit->error(pin);
    const LineKey line = line_for_pin(pin, runs);
    const RunPoint point = pin.record ? stored_point(pin) : scored_point(pin, options.load);
    if (const std::optional<Unfit> unfit = point.unfit()) throw unfit->error(pin);
    if (!pins.emplace(line, point).second) {
      throw Error(Place{pin.path.string()},
                  fmt::format("this is a second pin for \"{}\"", line.classifier),
                  {"give one a classifier"});
    }
  }
  return pins;
}

std::vector<RunPoint> read_points(const std::vector<RunSource>& runs, const Notify& notify,
                                  std::size_t& left_out) {
  std::vector<RunPoint> points(runs.size());
  parallel_for(runs.size(), 0, [&](std::size_t at) {
    try {
      points[at] = stored_point(runs[at]);
    } catch (const Error& error) {
      notify(std::string("left out: ") + error.what());
    }
  });
  std::erase_if(points, [](const RunPoint& point) { return point.rows == 0; });
  left_out +=
      std::erase_if(points, [](const RunPoint& point) { return point.unfit().has_value(); });
  return points;
}

// For a run whose metrics.json has no digest.
void seek_digest(RunPoint& point, const LoadOptions& options) {
  if (point.digest) return;
  try {
    point.digest = digest_of(load_run(point.source, options));
  } catch (const Error& error) {
    options.file.notify(fmt::format("{}; the test is unpaired, and weaker", error.what()));
  }
}

// Its place among the points, which it joins if it is stored elsewhere. It is never made the
// newest.
std::size_t place_pin(RunPoint pin, std::vector<RunPoint>& points, const LoadOptions& options) {
  const std::optional<RunRecord>& record = pin.source.record;
  if (!record) seek_digest(points.back(), options);
  if (record ? cases_key(*record) != cases_key(*points.back().source.record)
             : !can_be_paired(pin, points.back())) {
    throw Error(
        Place{pin.source.path.string()},
        "the pin is not on the cases of the newest run, " + points.back().source.path.string(),
        {"pin a run on this corpus; `assay compare` takes runs on different cases"});
  }
  std::size_t place = 0;
  for (std::size_t at = 0; record && at < points.size(); ++at) {
    const RunRecord& other = *points[at].source.record;
    if (other.time == record->time && run_key(other) == run_key(*record)) return at;
    if (other.time < record->time) place = std::min(at + 1, points.size() - 1);
  }
  points.insert(points.begin() + static_cast<std::ptrdiff_t>(place), std::move(pin));
  return place;
}

std::vector<const RunPoint*> chain_of(const std::vector<RunPoint>& points,
                                      const std::vector<std::size_t>& places) {
  std::vector<const RunPoint*> chain;
  chain.reserve(places.size());
  for (const std::size_t place : places) chain.push_back(&points[place]);
  return chain;
}

std::vector<Drop> drops_among(const std::vector<RunPoint>& points,
                              const std::vector<std::size_t>& places, double alpha) {
  std::vector<Drop> drops = find_drops(chain_of(points, places), alpha);
  for (Drop& drop : drops) {
    for (std::size_t* at : {&drop.from, &drop.began, &drop.to}) *at = places[*at];
    if (drop.recovered) drop.recovered = places[*drop.recovered];
  }
  return drops;
}

// The oldest of `places` that shares most of its cases with the newest run, and their pairing.
std::optional<std::pair<std::size_t, Pairing>> pair_across_edits(
    const std::vector<RunPoint>& points, const std::set<std::size_t>& places,
    const LoadOptions& options) {
  std::optional<LoadedRun> newest;
  for (const std::size_t place : places) {
    try {
      if (!newest) newest = load_run(points.back().source, options);
      const LoadedRun earlier = load_run(points[place].source, options);
      Pairing pairing = pair_runs(earlier, *newest);
      if (2 * pairing.cases >= std::min(earlier.outcomes.case_count, newest->outcomes.case_count)) {
        return std::pair(place, std::move(pairing));
      }
    } catch (const Error& error) {
      options.file.notify(fmt::format("not tested across the change of corpus: {}", error.what()));
    }
  }
  return std::nullopt;
}

// An edit to the corpus must not clear a drop, nor hide one that came with it.
void add_drop_across_edits(Timeline& timeline, std::size_t from, const RegressionTest& test) {
  Drop drop{.label = test.label,
            .from = from,
            .began = std::max(timeline.reference, from + 1),
            .to = timeline.points.size() - 1,
            .p_value = test.p_value,
            .standing = true};
  const auto known = std::ranges::find_if(
      timeline.earlier_drops, [&](const Drop& earlier) { return earlier.began > from; });
  if (known != timeline.earlier_drops.end()) {
    drop.began = known->began;
    drop.gradual = known->gradual;
    timeline.earlier_drops.erase(known);
  }
  timeline.drops.insert(std::ranges::upper_bound(timeline.drops, drop.began, {}, &Drop::began),
                        drop);
}

std::size_t last_accepted(const std::vector<RunPoint>& points) {
  for (std::size_t at = points.size() - 1; at > 0; --at) {
    const std::optional<GateMark>& mark = points[at].source.gate;
    if (mark && mark->verdict == GateMark::Verdict::accepted) return at;
  }
  return 0;
}

void test_for_drops(Timeline& timeline, const HistoryOptions& options) {
  std::vector<RunPoint>& points = timeline.points;
  const std::string current = cases_key(*points.back().source.record);
  std::map<std::string, std::vector<std::size_t>> by_cases;
  for (std::size_t at = timeline.reference; at < points.size(); ++at) {
    by_cases[points[at].source.record ? cases_key(*points[at].source.record) : current].push_back(
        at);
  }
  timeline.reference = by_cases[current].front();
  if (by_cases[current].size() > 1) {
    seek_digest(points[timeline.reference], options.load);
    seek_digest(points.back(), options.load);
    timeline.could_miss =
        drop_that_could_be_missed(chain_of(points, by_cases[current]), options.alpha);
  }
  std::set<std::size_t> firsts;
  for (const auto& [key, places] : by_cases) {
    if (places.front() < timeline.reference) firsts.insert(places.front());
  }
  const auto across = pair_across_edits(points, firsts, options.load);
  const bool shares_alpha = across && by_cases[current].size() > 1;
  for (const auto& [key, places] : by_cases) {
    const double share = shares_alpha && key == current ? 1 - share_for_earlier_cases : 1;
    for (const Drop& drop : drops_among(points, places, share * options.alpha)) {
      if (key == current) timeline.drops.push_back(drop);
      if (key != current && drop.standing) timeline.earlier_drops.push_back(drop);
    }
  }
  std::ranges::sort(timeline.earlier_drops, {}, &Drop::began);
  if (!across || timeline.has_standing_drop()) return;
  std::vector<std::size_t> since(points.size() - across->first);
  std::iota(since.begin(), since.end(), across->first);
  const double share =
      share_of_newest_look(chain_of(points, since)) * (shares_alpha ? share_for_earlier_cases : 1);
  if (const auto test = clearest_regression(across->second, options.alpha * share)) {
    add_drop_across_edits(timeline, across->first, *test);
  }
}

void note_changes(Timeline& timeline) {
  timeline.changes.resize(timeline.points.size());
  for (std::size_t at = 1; at < timeline.points.size(); ++at) {
    const std::optional<RunRecord>& before = timeline.points[at - 1].source.record;
    if (!before) continue;
    timeline.changes[at] = changes_between(*before, *timeline.points[at].source.record);
    std::erase_if(timeline.changes[at],
                  [](const Change& change) { return change.what == "commit"; });
  }
}

}  // namespace

bool Timeline::has_standing_drop() const { return std::ranges::any_of(drops, &Drop::standing); }

bool History::has_standing_drop() const {
  return std::ranges::any_of(timelines, &Timeline::has_standing_drop);
}

History read_history(const HistoryOptions& options) {
  History history;
  const RunsByLine runs = chosen_from(whole_runs(options, history.left_out), options.classifiers);
  const std::map<LineKey, RunPoint> pins = read_pins(options, runs);
  HistoryOptions testing = options;
  if (std::ranges::any_of(runs, [&](const auto& line) {
        return line.first.corpus != runs.begin()->first.corpus || line.first.draw > 0;
      })) {
    const auto tested = std::ranges::count_if(runs, [&](const auto& line) {
      return line.second.size() > 1 || pins.contains(line.first);
    });
    history.alpha_a_line = testing.alpha /= std::max(1.0, static_cast<double>(tested));
  }
  for (const auto& [key, sources] : runs) {
    Timeline timeline{
        .classifier = key.classifier,
        .title = history.alpha_a_line ? title_in_suite(sources.back()) : key.classifier,
        .points = read_points(sources, options.load.file.notify, history.left_out),
        .pinned = pins.contains(key)};
    if (timeline.points.empty()) continue;
    timeline.reference = timeline.pinned ? place_pin(pins.at(key), timeline.points, options.load)
                                         : last_accepted(timeline.points);
    test_for_drops(timeline, testing);
    note_changes(timeline);
    history.timelines.push_back(std::move(timeline));
  }
  if (history.timelines.empty()) {
    throw Error(Place{options.folder.string()},
                "no run here has answers and a metrics.json that can be read",
                {"restore the files, or make the runs again"});
  }
  return history;
}

}  // namespace assay
