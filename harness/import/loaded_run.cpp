#include "harness/import/loaded_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "classifiers/usage.h"
#include "corpus/formats/arrow_records.h"
#include "corpus/task.h"
#include "harness/import/outcome_builder.h"
#include "harness/import/relabelling.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "support/io/pipe_copy.h"
#include "support/io/read_buffer.h"
#include "support/io/whole_file.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

Error not_a_run(const Path& folder) {
  std::vector<std::string> runs;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (is_run_folder(entry.path())) runs.push_back(entry.path().string());
  }
  const std::string hint = runs.empty()
                               ? "name a run's folder or a predictions file"
                               : "name one of the runs in it, such as " + std::ranges::max(runs);
  return {Place{folder.string()}, "this folder is not a run: it has no run.json", {hint}};
}

std::string abstention_for(const RunSource& source, const LoadOptions& options,
                           const OutcomeBuilder& builder) {
  if (!options.abstain.empty()) {
    const std::vector<std::string> golds = builder.gold_labels();
    if (std::ranges::count(golds, label_key(options.abstain), label_key) > 0)
      return options.abstain;
    throw Error(Place{source.predictions.string()},
                fmt::format("--abstain: no case has the label \"{}\"", options.abstain),
                {suggest(options.abstain, golds)});
  }
  const std::optional<std::string> label =
      !options.task.empty() ? load_task(options.task, options.file.limits).abstain
      : source.record       ? source.record->task.abstain
                            : task_for_labels(builder.gold_labels()).abstain;
  return label.value_or(abstain_column);
}

void check_whole(const RunSource& source, std::size_t rows) {
  if (!source.record) return;
  if (rows != source.record->rows) {
    throw Error(Place{source.predictions.string()},
                fmt::format("it has {}, but the run made {}", counted(rows, "row"),
                            with_commas(source.record->rows)),
                {"restore the file, or copy it out of the run's folder to score it as it is"});
  }
}

class OutcomeSink final : public PredictionSink {
 public:
  OutcomeSink(OutcomeBuilder& outcomes, TotalsBuilder& totals)
      : all_outcomes_(outcomes), all_totals_(totals) {}

  void start() override {
    piece_.clear();
    totals_ = {};
  }

  void add(const Prediction& prediction, std::size_t line) override {
    piece_.add(prediction, line);
    totals_.add(prediction);
  }

  void finish() override {
    all_outcomes_.append(piece_);
    all_totals_.append(totals_);
  }

  bool needs_every_probability() const override { return false; }

 private:
  OutcomeBuilder& all_outcomes_;
  TotalsBuilder& all_totals_;
  OutcomePiece piece_;
  TotalsBuilder totals_;
};

// By the length of its first lines, with a little to spare.
std::size_t likely_rows(const RunSource& source, const Limits& limits) {
  if (source.is_in_memory()) return source.table ? source.table->rows : source.rows->size();
  const Path& file = source.predictions;
  std::error_code not_a_file;
  const std::size_t size = std::filesystem::file_size(file, not_a_file);
  if (not_a_file || size < mebibyte) return 0;
  ReadBuffer bytes(open_bytes(file, limits));
  const std::string_view start = bytes.peek(mebibyte / 16);
  if (is_arrow_signature(start))
    return std::min(
        size, stated_rows(WholeFile(bytes, file.string(), limits).bytes(), file.string(), limits));
  return size / (start.size() + 1) * count_line_ends(start) * 21 / 20;
}

LabelMap read_rows(const RunSource& source, const PredictionFileOptions& options,
                   const std::function<std::unique_ptr<PredictionSink>()>& make_sink) {
  if (!source.rows) return read_predictions(source.predictions, options, make_sink);
  const std::unique_ptr<PredictionSink> sink = relabelled(make_sink(), options);
  for (std::size_t number = 0; const Prediction& row : *source.rows) sink->add(row, ++number);
  sink->finish();
  return {};
}

PredictionFileOptions without_notices(PredictionFileOptions options) {
  options.notify = ignore_notice;
  return options;
}

// The user's word on the kind of task, else their task file's, else the run's own.
void settle_scheme(const RunSource& source, const LoadOptions& options, LabelOptions& labels) {
  if (!options.task.empty()) {
    const Task task = load_task(options.task, options.file.limits);
    labels.listed = task.label_names();
    if (!labels.stated_kind() && task.states_kind) labels.kind = task.scheme.kind;
    if (labels.kind == TaskKind::ordinal && labels.order.empty())
      labels.order = ordered_labels(task);
  }
  if (!source.record) return;
  const LabelScheme& own = source.record->task.scheme;
  labels.kind = labels.stated_kind().value_or(own.kind);
  if (labels.kind == own.kind && labels.order.empty()) labels.order = own.order;
}

// Null if the rows are right as they are. A run's own labels were settled when it was made.
std::shared_ptr<const Relabelling> relabelling_for(const RunSource& source,
                                                   const OutcomeBuilder& rows,
                                                   std::span<const std::size_t> counts,
                                                   LabelMap other_names, LabelOptions& labels) {
  const auto is_multi = [](std::optional<TaskKind> kind) { return kind == TaskKind::multi; };
  if (rows.size() == 0 || (source.record && !labels.maps_any() &&
                           is_multi(labels.kind) == is_multi(source.record->task.scheme.kind)))
    return nullptr;
  const LabelTally tally = rows.tally_labels(counts);
  LabelOptions vouching = labels;
  if (source.record) std::ranges::copy(tally.spellings(), std::back_inserter(vouching.listed));
  LabelReading reading =
      tally.settle(std::move(vouching), other_names, input_name(source.predictions));
  if (reading.has_sets()) labels.kind = TaskKind::multi;
  auto relabelling =
      std::make_shared<const Relabelling>(Relabelling{std::move(reading), std::move(other_names)});
  return relabelling->matters() || labels.maps_any() ? relabelling : nullptr;
}

// From the outcomes of a table's distinct rows to those of all.
void expand(Outcomes& outcomes, const DistinctRows& distinct) {
  std::vector<Outcome> rows;
  rows.reserve(distinct.of_row.size());
  for (const std::uint32_t number : distinct.of_row) {
    Outcome& row = rows.emplace_back(outcomes.rows[number]);
    row.item = row.unit = rows.size() - 1;
  }
  outcomes.case_count = outcomes.unit_count = rows.size();
  outcomes.rows = std::move(rows);
}

RunSource source_in_log(const NamedRun& run) {
  return {.classifier = run.name, .path = run.path, .predictions = run.path, .method = run.name};
}

}  // namespace

RunSource find_run(const Path& path) {
  if (const std::vector<NamedRun> logged = runs_in_tool_log(path); !logged.empty()) {
    return source_in_log(only_run(logged, path));
  }
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(path, absent);
  const Path parent = path.has_parent_path() ? path.parent_path() : ".";
  const bool in_run = !is_folder && is_run_folder(parent) &&
                      (path.filename() == predictions_name || path.filename() == "run.json");
  if (!is_folder && !in_run) {
    const Path name = path.extension() == ".gz" ? path.stem() : path.filename();
    return {.classifier = name.stem().string(), .path = path, .predictions = path};
  }
  const Path folder = is_folder ? path : parent;
  if (!is_run_folder(folder)) throw not_a_run(folder);
  RunSource source = run_in_folder(folder);
  if (source.record->status == RunStatus::running)
    throw unfit_for(Purpose::score, source)->error(source);
  return source;
}

std::vector<RunSource> find_runs(const std::vector<std::string>& paths) {
  std::vector<RunSource> sources;
  std::map<std::string, std::size_t> uses;
  for (const std::string& path : paths) {
    const std::vector<NamedRun> logged = runs_in_tool_log(path);
    for (const NamedRun& run : logged) sources.push_back(source_in_log(run));
    if (logged.empty()) sources.push_back(find_run(path));
  }
  for (const RunSource& source : sources) ++uses[title_in_suite(source)];
  for (std::size_t at = 0; at < sources.size(); ++at) {
    RunSource& source = sources[at];
    if (uses[title_in_suite(source)] == 1) continue;
    source.classifier =
        source.record ? fmt::format("{} #{}", source.classifier, at + 1) : source.path.string();
  }
  return sources;
}

LoadedRun load_run(const RunSource& source, const LoadOptions& options) {
  LoadedRun run =
      source.loaded ? *source.loaded : LoadedRun{.file = options.file, .options = options};
  run.source = source;
  if (source.loaded) return run;
  PredictionFileOptions& file = run.file;
  file.in_memory = source.table;
  settle_scheme(source, options, file.labels);
  std::error_code absent;
  if (!source.is_in_memory() && !file.pipe_copy &&
      !std::filesystem::is_regular_file(run_address(source.predictions).file, absent))
    file.pipe_copy = std::make_shared<PipeCopy>(source.predictions, file.limits);
  std::optional<OutcomeBuilder> outcomes;
  const auto read = [&](const PredictionFileOptions& reading) {
    TotalsBuilder totals;
    outcomes.emplace(source.predictions.string(), file);
    outcomes->expect(likely_rows(source, file.limits));
    LabelMap other_names = read_rows(
        source, reading, [&] { return std::make_unique<OutcomeSink>(*outcomes, totals); });
    run.totals = totals.finish();
    return other_names;
  };
  // A table's distinct rows may stand for all, where a row says nothing of any other.
  const DistinctRows* distinct = source.table && source.table->rows <= file.most_rows()
                                     ? source.table->distinct.get()
                                     : nullptr;
  LabelMap other_names;
  std::span<const std::size_t> counts;
  if (distinct != nullptr) {
    PredictionFileOptions once = without_notices(file);
    once.in_memory = {source.table, &distinct->table};
    other_names = read(once);
    if (outcomes->size() == distinct->counts.size() && outcomes->has_only_labels())
      counts = distinct->counts;
  }
  // Most files need no label changed, so only the others are read twice.
  if (counts.empty()) other_names = read(file);
  const std::size_t all_rows = counts.empty() ? outcomes->size() : distinct->of_row.size();
  LabelOptions settled = file.labels;
  file.relabelling = relabelling_for(source, *outcomes, counts, std::move(other_names), settled);
  if (file.relabelling) read(without_notices(file));
  const LabelScheme scheme{settled.stated_kind().value_or(TaskKind::single),
                           settled.kind.value_or(TaskKind::ordinal) == TaskKind::ordinal
                               ? settled.order
                               : std::vector<std::string>()};
  OutcomeBuilder& builder = *outcomes;
  const std::string abstention = scheme.kind == TaskKind::multi && options.abstain.empty()
                                     ? abstain_column
                                     : abstention_for(source, options, builder);
  if (const std::optional<double> floor = options.min_confidence) {
    builder.apply_floor(*floor, abstention);
    std::erase_if(run.totals.confident_mistakes,
                  [&](const Mistake& mistake) { return mistake.confidence < *floor; });
  }
  run.outcomes = builder.take_outcomes(abstention, scheme);
  if (!counts.empty() && !file.relabelling) expand(run.outcomes, *distinct);
  run.totals.unlabelled =
      source.record ? source.record->corpus.unlabelled : all_rows - run.outcomes.rows.size();
  run.outcomes.floor =
      options.min_confidence.value_or(source.record ? source.record->settings.min_confidence : 0);
  run.ids = builder.take_ids();
  check_whole(source, run.outcomes.rows.size());
  if (source.record) run.totals.usage += source.record->overhead;
  if (source.record && source.record->free) {
    run.totals.usage.cost_usd = run.totals.usage.full_cost_usd = 0;
  }
  return run;
}

PredictionFileOptions settled_options(const RunSource& source,
                                      const PredictionFileOptions& options) {
  return source.record && !options.labels.maps_any()
             ? options
             : without_notices(load_run(source, {options}).file);
}

std::vector<LoadedRun> load_runs(const std::vector<RunSource>& sources,
                                 const LoadOptions& options) {
  std::vector<LoadedRun> runs(sources.size());
  parallel_for(runs.size(), 0, [&](std::size_t at) { runs[at] = load_run(sources[at], options); });
  return runs;
}

void reread(const LoadedRun& run, const std::function<void(const Prediction&)>& take) {
  const TakePrediction take_row = [&](const Prediction& row, std::size_t) { take(row); };
  read_rows(run.source, without_notices(run.file), [&] { return ordered_sink(take_row); });
}

std::optional<Unfit> unfit_for(Purpose purpose, const LoadedRun& run) {
  AnswerCounts answers{.rows = run.outcomes.rows.size()};
  for (const auto& [kind, count] : run.totals.errors_by_kind) {
    answers.errors += count;
    if (kind == transport_failure) answers.unreached = count;
  }
  return unfit_for(purpose, run.source, answers);
}

void refuse_weights(const LoadedRun& run, std::string_view method) {
  if (!run.outcomes.is_weighted) return;
  throw Error(Place{run.source.path.string()},
              fmt::format("the cases have weights, which {} cannot heed", method),
              {"give --unweighted"});
}

void require_fit(Purpose purpose, const LoadedRun& run) {
  if (const std::optional<Unfit> unfit = unfit_for(purpose, run)) throw unfit->error(run.source);
}

}  // namespace assay
