#include "harness/store/suite_record.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/io/byte_source.h"
#include "support/json/json_optional.h"
#include "support/version.h"

namespace assay {
namespace {

constexpr int suite_format = 1;

Json recorded_json(const RunInSuite& run) {
  return {{"corpus", run.corpus},     {"classifier", run.classifier}, {"per_label", run.per_label},
          {"draw", run.draw},         {"folder", run.folder},         {"facts", run.facts},
          {"accuracy", run.accuracy}, {"outcomes", run.outcomes}};
}

SuiteRecord suite_record_from(const Json& json) {
  SuiteRecord record{.finished = json.at("status") == "finished",
                     .time = json.at("time"),
                     .command = json.at("command"),
                     .corpora = json.at("corpora"),
                     .plan = json.at("plan")};
  if (const Json& shard = json.at("shard"); !shard.is_null())
    record.shard = Shard{shard.at("index"), shard.at("count")};
  for (const Json& run : json.at("runs")) {
    // Its runs lie beside it, whatever a record from elsewhere says.
    const std::string folder = Path(run.at("folder").get<std::string>()).filename();
    record.runs.push_back({run.at("corpus"), run.at("classifier"), run.at("per_label"),
                           run.at("draw"), folder, run.at("facts"), run.at("accuracy"),
                           run.at("outcomes")});
  }
  for (const Json& cell : json.at("failures"))
    record.failures.push_back({cell.at("corpus"), cell.at("classifier"), cell.at("reason")});
  return record;
}

}  // namespace

void to_json(Json& json, const CellFailure& failure) {
  json = {
      {"corpus", failure.corpus}, {"classifier", failure.classifier}, {"reason", failure.reason}};
}

Path suite_record_file(const Path& folder, const std::string& time) {
  std::string stamp = time;
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':' || c == 'Z'; });
  std::ranges::replace_if(stamp, [](char c) { return c == 'T' || c == '.'; }, '-');
  return folder / ("suite-" + stamp + ".json");
}

void write_suite_record(const SuiteRecord& record) {
  const std::optional<Shard>& shard = record.shard;
  Json json{{"format", suite_format},
            {"version", version()},
            {"status", record.finished ? "finished" : "running"},
            {"time", record.time},
            {"command", record.command},
            {"corpora", record.corpora},
            {"plan", record.plan},
            {"shard", shard ? Json{{"index", shard->index}, {"count", shard->count}} : Json()},
            {"failures", record.failures},
            {"runs", Json::array()}};
  for (const RunInSuite& run : record.runs) json["runs"].push_back(recorded_json(run));
  redact_keys_in(json);
  write_atomically(record.file, pretty_json(json));
}

SuiteRecord read_suite_record(const Path& file) {
  const Place place{file.string()};
  const Json json = parse_json(read_text(file), place);
  try {
    if (const int format = json.at("format"); format > suite_format) {
      throw Error(place,
                  fmt::format("the suite has format {}, and this assay reads up to format {}",
                              format, suite_format),
                  {"upgrade assay"});
    }
    SuiteRecord record = suite_record_from(json);
    record.file = file;
    return record;
  } catch (const Json::exception& fault) {
    throw Error(place, fmt::format("not a suite's record: {}", fault.what()),
                {"`assay eval` leaves one beside the runs of a suite, as suite-TIME.json"});
  }
}

std::vector<SuiteRecord> list_suite_records(const Path& folder, const Notify& notify) {
  std::vector<SuiteRecord> records;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("suite-2") || !name.ends_with(".json")) continue;
    try {
      records.push_back(read_suite_record(entry.path()));
    } catch (const Error& error) {
      notify(std::string("left out: ") + error.what());
    }
  }
  std::ranges::sort(records, {}, &SuiteRecord::time);
  return records;
}

std::optional<SuiteRecord> last_suite_in(const Path& folder, std::span<const RunSource> runs) {
  const std::vector<SuiteRecord> records = list_suite_records(folder, ignore_notice);
  if (records.empty()) return std::nullopt;
  const SuiteRecord& last = records.back();
  const auto came_after = [&](const RunSource& run) {
    return run.record->time > last.time && run.record->status == RunStatus::finished &&
           std::ranges::count(last.runs, run.path.filename().string(), &RunInSuite::folder) == 0;
  };
  return std::ranges::any_of(runs, came_after) ? std::nullopt : std::optional(last);
}

}  // namespace assay
