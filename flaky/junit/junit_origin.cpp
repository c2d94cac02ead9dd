#include "flaky/junit/junit_origin.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "flaky/junit/junit.h"
#include "flaky/junit/platform.h"
#include "support/io/byte_source.h"
#include "support/json/json.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay::flaky {
namespace {

constexpr int sidecar_format = 1;

bool is_hash(std::string_view text) {
  return text.size() >= 4 && text.find_first_not_of("0123456789abcdefABCDEF") == text.npos;
}

void read_folder_name(const Path& report, ReportOrigin& origin) {
  static const RE2 form(R"(([0-9a-fA-F]{4,64})_(\d{4}-?\d\d-?\d\d))"
                        R"((?:[T_](\d\d)[-:]?(\d\d)(?:[-:]?(\d\d))?(?:[-.](\d{3})\d*Z|\.(\d+))?)"
                        R"((Z|\+\d\d:?\d\d|-\d\d:?\d\d)?)?(?:[-_].*)?)");
  for (Path folder = report.parent_path(); folder.has_filename(); folder = folder.parent_path()) {
    std::string commit;
    std::string date;
    std::string hour;
    std::string minute;
    std::string second;
    std::string millisecond;
    std::string fraction;
    std::string zone;
    if (!RE2::FullMatch(folder.filename().string(), form, &commit, &date, &hour, &minute, &second,
                        &millisecond, &fraction, &zone)) {
      continue;
    }
    origin.time = parse_timestamp(fmt::format("{}T{:0>2}:{:0>2}:{:0>2}.{}{}0{}", date, hour, minute,
                                              second, millisecond, fraction, zone));
    if (!origin.time) continue;
    origin.commit = plain_commit(commit);
    origin.run_folder = folder;
    return;
  }
}

void read_sidecar(const Path& path, const Limits& limits, ReportOrigin& origin) {
  const std::string text = read_text(path, limits);
  const Json sidecar = parse_json(text, {path.string(), 1}, limits);
  if (!sidecar.is_object()) {
    throw Error({path.string(), 1}, "a sidecar must be a JSON object",
                {"its keys are commitSha, timestamp, runnerId, platform, seed and dirty"});
  }
  const auto fault = [&](const std::string& key, const std::string& wanted) {
    const auto before = std::string_view(text).substr(0, text.find('"' + key + '"'));
    return Error({path.string(), 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'))},
                 fmt::format("{} is {}, but must be {}", key,
                             utf8_prefix(dump_json(sidecar.at(key)), 60), wanted));
  };
  const auto field = [&](const char* key) {
    const Json& value = member_of(sidecar, key);
    if (value.is_structured()) throw fault(key, "a plain value");
    if (value.is_null()) return std::string();
    return value.is_string() ? std::string(trim(value.get<std::string>())) : dump_json(value);
  };
  if (parse_number(field("format")).value_or(0) > sidecar_format) {
    throw Error({path.string()}, "written by a newer assay", {"upgrade assay to read it"});
  }
  origin.has_sidecar = true;
  if (const std::string commit = field("commitSha"); !commit.empty()) {
    origin.commit = plain_commit(commit);
  }
  if (const std::string time = field("timestamp"); !time.empty()) {
    origin.time = parse_run_time(time);
    if (!origin.time) throw fault("timestamp", "a time such as 2026-07-01T10:00:00Z");
  }
  if (const std::string dirty = field("dirty"); !dirty.empty()) {
    origin.dirty = parse_flag(dirty);
    if (!origin.dirty) throw fault("dirty", "true or false");
  }
  origin.runner = field("runnerId");
  origin.platform = field("platform");
  origin.seed = field("seed");
  origin.digest = field("sha256");
}

}  // namespace

std::optional<double> parse_run_time(const std::string& text) {
  if (const auto time = parse_timestamp(text)) return time;
  const double number = parse_number(text).value_or(-1);
  if (number < 0 || number >= 1e14) return std::nullopt;
  return number < 1e11 ? number : number / 1000;
}

std::string plain_commit(std::string_view commit) {
  std::string lower = ascii_lower(commit);
  // What scripts write when git fails would otherwise make all such runs one commit.
  if (lower == "unknown" || lower == "null" || lower == "undefined" || lower == "head" ||
      lower.find_first_not_of('0') == lower.npos) {
    return "";
  }
  return is_hash(commit) ? lower : std::string(commit);
}

Path sidecar_path(const Path& report) {
  Path path = report;
  if (ascii_lower(path.extension().string()) == ".gz") path.replace_extension();
  return path.replace_extension(".meta.json");
}

ReportOrigin origin_of(const JunitFile& file, const Limits& limits) {
  ReportOrigin origin;
  const auto written = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(file.real));
  origin.file_time = std::chrono::duration<double>(written.time_since_epoch()).count();
  read_folder_name(file.real, origin);
  for (const Path& sidecar : {sidecar_path(file.path), Path(file.path.string() + ".meta.json")}) {
    std::error_code absent;
    if (!origin.has_sidecar && std::filesystem::exists(sidecar, absent)) {
      read_sidecar(sidecar, limits, origin);
    }
  }
  if (!origin.time) origin.own_time = junit_timestamp(file.path, limits);
  // Many runners give whole seconds, in which quick runs would tie.
  if (origin.own_time == std::floor(origin.file_time)) origin.own_time = origin.file_time;
  return origin;
}

std::string sidecar_text(const ReportOrigin& origin) {
  const long long milliseconds = std::llround(origin.when() * 1000);
  std::string time = iso_time(static_cast<double>(milliseconds) / 1000);
  if (milliseconds % 1000 > 0)
    time.insert(time.size() - 1, fmt::format(".{:03}", milliseconds % 1000));
  Json sidecar = {{"format", sidecar_format}};
  if (!origin.commit.empty()) sidecar["commitSha"] = origin.commit;
  sidecar["timestamp"] = time;
  if (!origin.runner.empty()) sidecar["runnerId"] = origin.runner;
  if (!origin.platform.empty() && origin.platform != platform_in(origin.runner)) {
    sidecar["platform"] = origin.platform;
  }
  if (!origin.seed.empty()) sidecar["seed"] = origin.seed;
  sidecar["dirty"] = origin.dirty.value_or(false);
  sidecar["sha256"] = origin.digest;
  return sidecar.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string run_folder_name(const ReportOrigin& origin) {
  std::string time = iso_time(origin.when());
  time.pop_back();
  std::ranges::replace(time, ':', '-');
  return (is_hash(origin.commit) ? origin.commit.substr(0, 7) : "unknown") + "_" + time;
}

void unify_commits(std::span<ReportOrigin> origins) {
  std::map<std::string, std::string> longest;
  for (const ReportOrigin& origin : origins) longest[origin.commit] = origin.commit;
  for (auto hash = longest.begin(); hash != longest.end(); ++hash) {
    if (!is_hash(hash->first)) continue;
    for (auto next = std::next(hash); next != longest.end(); ++next) {
      if (!next->first.starts_with(hash->first)) break;
      if (!is_hash(next->first)) continue;
      const bool ambiguous = !next->first.starts_with(hash->second);
      hash->second = ambiguous ? hash->first : next->first;
      if (ambiguous) break;
    }
  }
  for (ReportOrigin& origin : origins) origin.commit = longest.at(origin.commit);
}

}  // namespace assay::flaky
