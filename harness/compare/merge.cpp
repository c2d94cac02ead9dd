#include "harness/compare/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classifiers/usage.h"
#include "harness/compare/shard_sets.h"
#include "harness/run/run_writer.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

void check_rows(const ShardSet& shards, const MergeOptions& options) {
  std::vector<std::string> ids;
  std::set<std::string> labels;
  for (const RunSource& shard : shards) {
    if (shard.record->rows == 0) continue;
    const LoadedRun run = load_run(shard, {.file = {.limits = options.load.file.limits}});
    for (std::uint32_t item = 0; item < run.ids.size(); ++item) ids.emplace_back(run.ids[item]);
    if (options.summary.positive.empty()) continue;
    for (const Outcome& row : run.outcomes.rows) labels.insert(run.outcomes.labels[row.gold]);
  }
  std::ranges::sort(ids);
  Sha256 hash;
  for (const std::string& id : ids) hash.add_field(id);
  if (hash.finish() != shards.front().record->cases_hash) {
    throw Error(
        fmt::format("the shards of {} do not hold the cases that they were given, once each",
                    shards.front().classifier),
        {"a predictions file was changed or swapped: restore it, or make its shard again"});
  }
  if (!labels.empty()) check_positive(options.summary.positive, {labels.begin(), labels.end()});
}

// A hosted model may change between shards, as it may in the course of one run.
std::set<std::string> served_models(const ShardSet& shards) {
  std::set<std::string> models;
  for (const RunSource& shard : shards) {
    const auto found = shard.record->findings.find("served_model");
    if (found == shard.record->findings.end() || found->second.empty()) continue;
    for (const std::string_view model : split(found->second, ',')) models.emplace(trim(model));
  }
  return models;
}

RunRecord whole_record(const ShardSet& shards) {
  const auto rows_of = [](const RunSource& shard) { return shard.record->rows; };
  RunRecord whole = *std::ranges::max_element(shards, {}, rows_of)->record;
  whole.settings.shard.reset();
  whole.rows = 0;
  whole.seconds = 0;
  whole.overhead = {};
  for (const RunSource& shard : shards) {
    const RunRecord& part = *shard.record;
    whole.rows += part.rows;
    whole.seconds += part.seconds;
    whole.overhead += part.overhead;
    whole.time = std::min(whole.time, part.time);
    whole.settings.cache = whole.settings.cache || part.settings.cache;
    if (part.commit && (!whole.commit || part.commit->dirty)) whole.commit = part.commit;
  }
  if (const std::set<std::string> models = served_models(shards); models.size() > 1) {
    whole.findings["served_model"] = join(std::vector(models.begin(), models.end()), ", ");
    whole.warnings.push_back("several models answered: " + whole.findings["served_model"]);
  }
  return whole;
}

}  // namespace

RunSummary store_together(RunRecord whole, const std::vector<RunSource>& shards,
                          const MergeOptions& options) {
  const PredictionFileOptions& file = options.load.file;
  whole.status = RunStatus::running;
  RunWriter writer(options.out, whole, file.limits);
  if (writer.rows_resumed() > 0) {
    file.notify(fmt::format("completing {}, which keeps its {}", writer.folder().string(),
                            counted(writer.rows_resumed(), "row")));
  }
  for (const RunSource& shard : shards) {
    if (shard.record->rows == 0) continue;
    read_predictions(shard.predictions, file, [&](const Prediction& row, std::size_t) {
      if (!writer.has(row.id, row.repeat.value_or(0))) writer.add(row);
    });
  }
  RunSummary summary = writer.score(whole.findings, options.summary, file.notify);
  // History and baselines order runs by when the cases were asked, not by when they were merged.
  summary.source.record->time = whole.time;
  writer.finish(summary);
  return summary;
}

std::vector<RunSummary> merge_shards(const std::vector<std::string>& paths,
                                     const MergeOptions& options) {
  const std::vector<ShardSet> sets = find_shard_sets(paths, options.load.file.notify);
  for (const ShardSet& shards : sets) check_rows(shards, options);
  std::vector<RunSummary> summaries;
  summaries.reserve(sets.size());
  for (const ShardSet& shards : sets)
    summaries.push_back(store_together(whole_record(shards), shards, options));
  return summaries;
}

}  // namespace assay
