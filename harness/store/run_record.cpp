#include "harness/store/run_record.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "classifiers/usage.h"
#include "harness/store/prediction.h"
#include "support/hash.h"
#include "support/io/byte_source.h"
#include "support/json/json_optional.h"

namespace assay {
namespace {

constexpr std::array<std::string_view, 3> status_names{"running", "unreached", "finished"};

Json corpus_json(const CorpusStamp& corpus) {
  Json json{{"name", corpus.name}, {"hash", corpus.hash}, {"cases", corpus.cases}};
  if (corpus.unlabelled > 0) json["unlabelled"] = corpus.unlabelled;
  if (!corpus.folder.empty()) json["folder"] = corpus.folder;
  if (corpus.ties > 0) json["ties"] = corpus.ties;
  return json;
}

CorpusStamp corpus_from(const Json& json) {
  return {json.at("name"),         json.at("hash"),
          json.at("cases"),        json.value("unlabelled", std::size_t{0}),
          text_in(json, "folder"), json.value("ties", std::size_t{0})};
}

Json task_json(const TaskStamp& task) {
  Json json{
      {"name", task.name}, {"origin", task.origin}, {"hash", task.hash}, {"abstain", task.abstain}};
  if (task.scheme.kind != TaskKind::single) json["kind"] = name_of_kind(task.scheme.kind);
  if (!task.scheme.order.empty()) json["order"] = task.scheme.order;
  return json;
}

Json settings_json(const RunSettings& settings) {
  const std::optional<Shard>& shard = settings.shard;
  Json json{{"repeats", settings.repeats},
            {"min_confidence", settings.min_confidence},
            {"scored_on", settings.scored_on},
            {"training", settings.training},
            {"limit", settings.limit},
            {"subset", settings.subset},
            {"shard", shard ? Json{{"index", shard->index}, {"count", shard->count}} : Json()},
            {"cache", settings.cache},
            {"keep_leaks", settings.keep_leaks}};
  if (!settings.perturb.empty()) json["perturb"] = settings.perturb;
  if (settings.per_label > 0) {
    json.update(
        {{"per_label", settings.per_label}, {"draw", settings.draw}, {"draws", settings.draws}});
  }
  return json;
}

RunSettings settings_from(const Json& json, std::uint64_t seed) {
  RunSettings settings{.seed = seed,
                       .repeats = json.at("repeats"),
                       .min_confidence = json.at("min_confidence"),
                       .scored_on = json.at("scored_on"),
                       .training = json.at("training"),
                       .limit = json.at("limit").get<std::optional<std::size_t>>(),
                       .subset = json.at("subset"),
                       .cache = json.at("cache"),
                       .keep_leaks = json.value("keep_leaks", true),
                       .per_label = json.value("per_label", std::size_t{0}),
                       .draw = json.value("draw", std::size_t{0}),
                       .draws = json.value("draws", std::size_t{0}),
                       .perturb = json.value("perturb", std::vector<std::string>())};
  if (const Json& shard = json.at("shard"); !shard.is_null()) {
    settings.shard = Shard{shard.at("index"), shard.at("count")};
  }
  return settings;
}

RunRecord record_from(const Json& json) {
  const Json& task = json.at("task");
  const auto* status = std::ranges::find(status_names, json.at("status").get<std::string>());
  RunRecord record{
      .version = json.at("version"),
      .status = status == status_names.end()
                    ? RunStatus::running
                    : static_cast<RunStatus>(status - status_names.begin()),
      .classifier = json.at("classifier"),
      .spec = json.at("spec"),
      .identity = json.at("identity"),
      .findings = json.at("findings"),
      .free = json.at("free"),
      .corpus = corpus_from(json.at("corpus")),
      .task = {task.at("name"),
               task.at("origin"),
               task.at("hash"),
               task.at("abstain").get<std::optional<std::string>>(),
               {kind_named(text_in(task, "kind")).value_or(TaskKind::single),
                task.value("order", std::vector<std::string>())}},
      .settings = settings_from(json.at("settings"), json.at("seed")),
      .rows = json.at("rows"),
      .cases_hash = json.at("cases_hash"),
      .time = json.at("time"),
      .seconds = json.at("seconds"),
      .warnings = json.at("warnings"),
      .sampled_from = json.value("sampled_from", std::map<std::string, std::size_t>()),
      .beside = json.value("beside", std::vector<std::string>()),
      .corpora = json.value("corpora", std::vector<std::string>()),
  };
  const Json& copies = member_of(json, "copies");
  record.copies = {static_cast<std::size_t>(count_in(copies, "scored")),
                   static_cast<std::size_t>(count_in(copies, "left_out")),
                   member_of(copies, "by_time") == true};
  if (const Json& overhead = member_of(json, "overhead"); !overhead.is_null())
    record.overhead = overhead;
  if (const Json& train = json.at("train"); !train.is_null()) record.train = corpus_from(train);
  if (const Json& git = json.at("git"); !git.is_null()) {
    record.commit = Commit{git.at("commit"), git.at("dirty")};
  }
  return record;
}

}  // namespace

Json run_record_json(const RunRecord& record) {
  const std::optional<Commit>& commit = record.commit;
  return {{"format", run_format},
          {"version", record.version},
          {"status", status_names.at(static_cast<std::size_t>(record.status))},
          {"classifier", record.classifier},
          {"spec", record.spec},
          {"identity", record.identity},
          {"findings", record.findings},
          {"free", record.free},
          {"corpus", corpus_json(record.corpus)},
          {"train", record.train ? corpus_json(*record.train) : Json()},
          {"task", task_json(record.task)},
          {"seed", record.settings.seed},
          {"settings", settings_json(record.settings)},
          {"rows", record.rows},
          {"cases_hash", record.cases_hash},
          {"time", record.time},
          {"seconds", record.seconds},
          {"git", commit ? Json{{"commit", commit->sha}, {"dirty", commit->dirty}} : Json()},
          {"warnings", record.warnings},
          {"copies",
           {{"scored", record.copies.scored},
            {"left_out", record.copies.left_out},
            {"by_time", record.copies.by_time}}},
          {"sampled_from", record.sampled_from},
          {"beside", record.beside},
          {"corpora", record.corpora},
          {"overhead", has_replies(record.overhead) ? Json(record.overhead) : Json()}};
}

std::string time_now() {
  using namespace std::chrono;
  const auto now = system_clock::now();
  const std::tm utc = fmt::gmtime(system_clock::to_time_t(now));
  const auto fraction = duration_cast<microseconds>(now.time_since_epoch()).count() % 1'000'000;
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z", utc, fraction);
}

std::string run_key(const RunRecord& record) {
  return sha256(
      dump_json({record.version, record.classifier, record.spec, record.identity,
                 record.corpus.hash, record.train ? record.train->hash : "", record.task.hash,
                 record.settings.seed, settings_json(record.settings), record.cases_hash}));
}

std::string method_key(RunRecord record) {
  record.settings.seed = record.settings.draw = 0;
  record.settings.cache = true;
  record.settings.training.clear();
  record.identity.erase("seed");
  // Shards of a suite may each have their own server for a model that is known by its digest.
  if (!record.identity["model_digest"].empty()) record.identity.erase("server");
  return run_key(record);
}

void write_run_record(const Path& folder, const RunRecord& record) {
  write_atomically(folder / "run.json", pretty_json(run_record_json(record)));
}

RunRecord read_run_record(const Path& folder) {
  const Place place{(folder / "run.json").string()};
  const Json json = parse_json(read_text(place.file), place);
  try {
    if (const int format = json.at("format"); format > run_format) {
      throw Error(place,
                  fmt::format("the run has format {}, and this assay reads up to format {}", format,
                              run_format),
                  {"upgrade assay"});
    }
    return record_from(json);
  } catch (const Json::exception& fault) {
    throw Error(place, fmt::format("not a run's record: {}", fault.what()),
                {"to score the predictions alone, copy predictions.jsonl out of the folder"});
  }
}

}  // namespace assay
