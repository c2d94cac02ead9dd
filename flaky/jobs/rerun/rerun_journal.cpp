#include "flaky/jobs/rerun/rerun_journal.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <ranges>

#include "support/io/byte_source.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay::flaky {

constexpr int journal_format = 1;

RerunJournal::RerunJournal(const Path& path, bool to_write) {
  if (to_write) {
    if (!Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666))) {
      throw file_error(path, "write", errno);
    }
    lock_ = try_lock(path);
    if (!lock_) {
      throw Error(Place{path.string()}, "another `assay ci rerun` is at work on this scan",
                  {"wait for it to end"});
    }
    file_.emplace(path);
  } else if (!std::filesystem::exists(path)) {
    return;
  }
  const std::string text = read_text(path);
  std::vector<std::string_view> lines = split(text, '\n');
  lines.pop_back();  // Empty, or cut short by a kill before its request was sent.
  Place place{path.string()};
  for (const std::string_view line : lines) {
    ++place.line;
    if (trim(line).empty()) continue;
    const Json entry = object_in(line);
    if (count_in(entry, "format") > journal_format) {
      throw Error(place, "a newer assay wrote it", {"upgrade assay"});
    }
    const std::string event = text_in(entry, "event");
    if (event != "request" && event != "refused" && event != "finished") {
      throw Error(place, "this is no line of a journal of reruns",
                  {"once no rerun is under way, remove the file"});
    }
    replay(event, {count_in(entry, "run_id"), static_cast<int>(count_in(entry, "attempt")),
                   text_in(entry, "job"), static_cast<double>(count_in(entry, "time")),
                   static_cast<double>(count_in(entry, "seconds"))});
  }
}

const RerunRequest* RerunJournal::request_for(std::int64_t run_id, int attempt) const {
  for (const RerunRequest& request : requests_ | std::views::reverse) {
    if (request.run_id == run_id && request.attempt == attempt) return &request;
  }
  return nullptr;
}

bool RerunJournal::mentions(std::int64_t run_id, const std::string& job) const {
  return std::ranges::any_of(
      requests_, [&](const RerunRequest& one) { return one.run_id == run_id && one.job == job; });
}

RerunSpending RerunJournal::spent() const {
  RerunSpending spending{requests_.size() - finished_};
  for (std::size_t at = finished_; at < requests_.size(); ++at) {
    spending.seconds += requests_[at].seconds;
  }
  return spending;
}

void RerunJournal::add(const RerunRequest& request) { record("request", request); }

void RerunJournal::take_back_last() { record("refused", {}); }

void RerunJournal::finish() {
  if (requests_.size() > finished_) record("finished", {});
}

void RerunJournal::replay(const std::string& event, const RerunRequest& request) {
  if (event == "request") requests_.push_back(request);
  if (event == "refused" && requests_.size() > finished_) requests_.pop_back();
  if (event == "finished") finished_ = requests_.size();
}

void RerunJournal::record(const std::string& event, const RerunRequest& request) {
  Json entry{{"format", journal_format}, {"event", event}};
  if (event == "request") {
    entry.update({{"run_id", request.run_id},
                  {"attempt", request.attempt},
                  {"job", request.job},
                  {"time", static_cast<std::int64_t>(request.time)},
                  {"seconds", static_cast<std::int64_t>(request.seconds)}});
  }
  file_->append(dump_json(entry) + "\n");
  file_->sync();
  replay(event, request);
}

}  // namespace assay::flaky
