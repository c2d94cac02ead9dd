#include "flaky/jobs/scan_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <concepts>

#include "support/io/archive.h"
#include "support/io/byte_source.h"
#include "support/json/json_optional.h"
#include "support/text/iso_time.h"
#include "support/text/timestamp.h"

namespace assay::flaky {
namespace {

constexpr std::array log_states{"kept", "expired", "unreadable", "not_fetched"};
constexpr double latest_time = 253'402'300'799;  // The end of the year 9999.

// A field that is written as a date. 0 stands for none.
template <typename Seconds>
struct Dated {
  Seconds& seconds;
};
template <typename Seconds>
Dated(Seconds&) -> Dated<Seconds>;

// Each struct's keys, once for reading and writing.

void keys(Either<JobTry> auto& it, auto& key) {
  key("job_id", it.job_id)("run_id", it.run_id)("attempt", it.attempt)("conclusion", it.conclusion);
  key("started", Dated{it.started})("completed", Dated{it.completed});
  key("concurrent_jobs", it.concurrent_jobs);
}

void keys(Either<Diagnosis> auto& it, auto& key) {
  key("label", it.label)("raw_label", it.raw_label)("confidence", it.confidence);
  key("citations", it.citations)("dropped_citations", it.dropped_citations);
  key("explanation", it.explanation)("mitigation", it.mitigation);
  key("rerun_helps", it.rerun_helps)("error", it.error);
}

void keys(Either<FailedJob> auto& it, auto& key) {
  key("workflow", it.workflow)("job", it.job)("sha", it.sha);
  key("failed_job_id", it.failed_job_id)("passed_job_id", it.passed_job_id);
  key("workflow_id", it.workflow_id)("branch", it.branch)("url", it.url)("tries", it.tries);
  key("reruns", it.reruns);
  key("waiting_seconds", it.waiting_seconds)("compute_seconds", it.compute_seconds);
  key("failed_step", it.failed_step)("log", it.log)("excerpt", it.excerpt);
  key("diagnosis", it.diagnosis);
}

void keys(Either<Build> auto& it, auto& key) {
  key("id", it.id)("workflow_id", it.workflow_id)("workflow", it.workflow)("sha", it.sha);
  key("branch", it.branch)("event", it.event)("author", it.author);
  key("conclusion", it.conclusion)("first_conclusion", it.first_conclusion);
  key("created", Dated{it.created})("first_ended", Dated{it.first_ended})("ended", Dated{it.ended});
  key("attempts", it.attempts)("rerun", it.rerun)("flaky", it.flaky);
}

void keys(Either<CiCosts> auto& it, auto& key) {
  key("builds", it.builds)("rerun_builds", it.rerun_builds)("flaky_builds", it.flaky_builds);
  key("reruns_until_green", it.reruns_until_green);
  key("waiting_seconds", it.waiting_seconds)("compute_seconds", it.compute_seconds);
}

void keys(Either<WorkflowCosts> auto& it, auto& key) {
  key("workflow", it.workflow)("costs", it.costs);
}

void keys(Either<FlakyJobTotals> auto& it, auto& key) {
  key("workflow", it.workflow)("job", it.job)("commits", it.commits)("reruns", it.reruns);
  key("waiting_seconds", it.waiting_seconds)("compute_seconds", it.compute_seconds);
}

void keys(Either<ScanSummary> auto& it, auto& key) {
  key("repository", it.repository)("url", it.url);
  key("since", Dated{it.since})("until", Dated{it.until})("partial", it.partial)("demo", it.demo);
  key("classifier", it.classifier)("task", it.task)("stats", it.stats)("workflows", it.workflows);
  key("jobs", it.jobs);
}

void keys(Either<Scan> auto& it, auto& key) {
  keys(it.summary, key);
  key("flaky", it.flaky)("failed", it.failed)("builds", it.builds);
}

class KeyWriter {
 public:
  template <typename Type>
  static Json json_of(const Type& value) {
    if constexpr (std::is_arithmetic_v<Type> || std::same_as<Type, std::string>) {
      return value;
    } else {
      KeyWriter writer;
      keys(value, writer);
      return std::move(writer.object_);
    }
  }
  static Json json_of(LogState state) { return log_states.at(static_cast<std::size_t>(state)); }
  static Json json_of(Dated<const double> time) {
    return time.seconds == 0 ? Json() : Json(iso_time(time.seconds));
  }
  template <typename Type>
  static Json json_of(const std::optional<Type>& value) {
    return value ? json_of(*value) : Json();
  }
  template <typename Type>
  static Json json_of(const std::vector<Type>& values) {
    Json list = Json::array();
    for (const Type& value : values) list.push_back(json_of(value));
    return list;
  }

  KeyWriter& operator()(const char* key, const auto& value) {
    object_[key] = json_of(value);
    return *this;
  }

 private:
  Json object_ = Json::object();
};

// A key that is absent or null keeps its default.
class KeyReader {
 public:
  KeyReader(const Json& json, const std::string& file, std::string path)
      : json_(json), file_(file), path_(std::move(path)) {}

  KeyReader& operator()(const char* key, auto&& field) {
    const Json& member = member_of(json_, key);
    if (!member.is_null()) KeyReader(member, file_, path_ + "." + key).read(field);
    return *this;
  }

  template <typename Type>
  void read(Type& field) {
    if constexpr (std::same_as<Type, bool>) {
      field = expect(json_.is_boolean(), "true or false").template get<bool>();
    } else if constexpr (std::is_arithmetic_v<Type>) {
      field = expect(json_.is_number() && json_ >= 0, "a number, 0 or more").template get<Type>();
    } else if constexpr (std::same_as<Type, std::string>) {
      field = expect(json_.is_string(), "text").template get<std::string>();
    } else {
      expect(json_.is_object(), "an object");
      keys(field, *this);
    }
  }
  void read(LogState& state) {
    const auto found =
        std::ranges::find(log_states, json_, [](const char* name) { return Json(name); });
    expect(found != log_states.end(), "kept, expired, unreadable or not_fetched");
    state = static_cast<LogState>(found - log_states.begin());
  }
  void read(Dated<double>& time) {
    std::optional<double> seconds;
    if (json_.is_string()) seconds = parse_timestamp(json_.get<std::string>());
    if (json_.is_number()) seconds = json_.get<double>();
    expect(seconds && *seconds >= 0 && *seconds <= latest_time,
           "a time such as 2026-03-01T12:00:00Z");
    time.seconds = *seconds;
  }
  template <typename Type>
  void read(std::optional<Type>& field) {
    read(field.emplace());
  }
  template <typename Type>
  void read(std::vector<Type>& list) {
    for (const Json& item : expect(json_.is_array(), "a list")) {
      KeyReader reader(item, file_, fmt::format("{}[{}]", path_, list.size()));
      reader.read(list.emplace_back());
    }
  }

 private:
  const Json& expect(bool holds, std::string_view wanted) const {
    if (holds) return json_;
    throw Error(Place{file_}, fmt::format("{} must be {}", path_, wanted),
                {"mend it, or make the file again with `assay ci scan`"});
  }

  const Json& json_;
  const std::string& file_;
  std::string path_;
};

}  // namespace

Scan read_scan(const Path& path, const Limits& limits) {
  const std::string file = input_name(path);
  Limits whole = limits;
  whole.case_bytes = std::max(limits.case_bytes, limits.archive_bytes);
  const Json json = parse_json(read_text(path, whole), Place{file, 1}, limits);
  if (count_in(json, "format") > scan_format) {
    throw Error(Place{file},
                fmt::format("the scan is of format {}, and this assay reads {}",
                            count_in(json, "format"), scan_format),
                {"use the assay that wrote it"});
  }
  if (!member_of(json, "flaky").is_array() || !member_of(json, "stats").is_object()) {
    throw Error(Place{file}, R"(this is not a scan: it lacks "flaky" or "stats")",
                {"`assay ci scan --repo OWNER/NAME -o FILE` writes one"});
  }
  Scan scan;
  KeyReader(json, file, "").read(scan);
  return scan;
}

void to_json(Json& json, const Scan& scan) {
  json["format"] = scan_format;
  json.update(KeyWriter::json_of(scan));
}

void write_scan(const Path& path, const Scan& scan) {
  write_atomically(path, pretty_json(Json(scan)));
}

void to_json(Json& json, const ScanSummary& summary) {
  json["format"] = scan_format;
  json.update(KeyWriter::json_of(summary));
}

void to_json(Json& json, const CiCosts& costs) { json = KeyWriter::json_of(costs); }
void to_json(Json& json, const FailedJob& job) { json = KeyWriter::json_of(job); }
void to_json(Json& json, const Diagnosis& diagnosis) { json = KeyWriter::json_of(diagnosis); }
void to_json(Json& json, const Build& build) { json = KeyWriter::json_of(build); }

}  // namespace assay::flaky
