#include "flaky/github/github_saved.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "corpus/logs/excerpt.h"
#include "flaky/github/github_zip.h"
#include "flaky/github/hung_jobs.h"
#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// Cuts the objects out of replies as `gh api` prints them: one after another (--paginate, --jq),
// in a list (--slurp), or each after its headers (--include).
class ReplySplitter {
 public:
  using Take = std::function<void(std::string_view object, const Place& place)>;

  ReplySplitter(const Path& file, const Limits& limits, Take take)
      : start_{file.string(), 1}, limits_(limits), take_(std::move(take)) {}

  void feed(std::string_view text) {
    for (const char c : text) {
      if (depth_ > 0) {
        inside(c);
      } else {
        between(c);
      }
      if (c == '\n') ++line_;
      previous_ = c;
    }
    if (object_.size() > limits_.case_bytes) throw case_too_large(start_, "the reply", limits_);
  }

  void finish() const {
    if (depth_ == 0 && lists_ == 0 && !in_headers_) return;
    throw Error(start_, "the JSON is cut off", {"save the reply again"});
  }

 private:
  void between(char c) {
    if (in_headers_) {
      in_headers_ = c != '\n' || previous_ != '\n';
    } else if (c == 'H') {
      in_headers_ = true;
    } else if (c == '{') {
      start_.line = line_;
      inside(c);
    } else if (c == '[' || (c == ']' && lists_ > 0)) {
      lists_ += c == '[' ? 1 : -1;
    } else if (c != ',' && !is_space(c)) {
      throw Error(Place{start_.file, line_}, "this is not a JSON reply of GitHub's API",
                  {"save the reply again, or move the file out of the folder"});
    }
  }

  void inside(char c) {
    object_ += c;
    if (std::exchange(escaped_, false)) return;
    if (c == '"') in_string_ = !in_string_;
    if (in_string_) {
      escaped_ = c == '\\';
    } else if (c == '{') {
      ++depth_;
    } else if (c == '}' && --depth_ == 0) {
      take_(std::exchange(object_, {}), start_);
    }
  }

  Place start_;
  const Limits& limits_;
  Take take_;
  std::string object_;
  std::size_t line_ = 1;
  std::size_t depth_ = 0;
  int lists_ = 0;
  char previous_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_headers_ = false;
};

std::vector<std::int64_t> numbers_in(const std::string& name) {
  std::vector<std::int64_t> numbers;
  for (std::size_t at = 0; (at = name.find_first_of("0123456789", at)) != std::string::npos;) {
    const char* end = name.data() + name.size();
    at = std::from_chars(name.data() + at, end, numbers.emplace_back()).ptr - name.data();
  }
  return numbers;
}

std::string packed(const auto& value) {
  ArchiveWriter writer;
  writer(value);
  return std::move(writer.bytes);
}

template <typename Value>
Value unpacked(std::string_view bytes) {
  Value value;
  ArchiveReader{bytes}(value);
  return value;
}

Error lacking(const Place& place, std::string_view what, std::string_view keys) {
  return {place, fmt::format("a {} needs {}", what, keys), {"save GitHub's reply as it comes"}};
}

void check_conclusion(const std::string& conclusion, const Place& place) {
  static const std::vector<std::string> known{"success",   "failure",         "timed_out",
                                              "cancelled", "skipped",         "neutral",
                                              "stale",     "action_required", "startup_failure"};
  if (conclusion.empty() || std::ranges::count(known, conclusion) > 0) return;
  throw Error(place, fmt::format("\"{}\" is none of GitHub's conclusions", conclusion),
              {suggest(conclusion, known)});
}

// `gh api` saves a refusal like any other reply.
bool is_refusal(const Json& reply) {
  return reply.contains("message") && reply.contains("documentation_url");
}

// Of two copies of one attempt, the later.
bool supersedes(const WorkflowRun& run, const WorkflowRun& other) {
  return std::pair(!run.conclusion.empty(), run.updated) >=
         std::pair(!other.conclusion.empty(), other.updated);
}

}  // namespace

SavedActions::SavedActions(const Path& folder, const Limits& limits, Notify notify)
    : limits_(limits), notify_(std::move(notify)) {
  std::error_code fault;
  std::filesystem::recursive_directory_iterator entry(folder, fault);
  for (; !fault && entry != end(entry); entry.increment(fault)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (std::error_code unreadable; entry->is_regular_file(unreadable)) {
      add_file(entry->path(), entry->path().lexically_relative(folder));
    }
  }
  if (fault) throw file_error(folder, "read the folder", fault.value());
  if (span_.until == 0) {
    throw Error(Place{folder.string()}, "no .json file here holds a workflow run",
                {"save them with `gh api --paginate repos/OWNER/NAME/actions/runs > runs.json`"});
  }
}

void SavedActions::add_file(const Path& file, const Path& name) {
  Path plain = ascii_lower(name.string());
  if (plain.extension() == ".gz") plain.replace_extension();
  const Path kind = plain.extension();
  const std::vector<std::int64_t> numbers = numbers_in(plain.string());
  if (kind == ".json" || kind == ".jsonl" || kind == ".ndjson") {
    ReplySplitter splitter(file, limits_, [&](std::string_view object, const Place& place) {
      const Json reply = parse_json(object, place, limits_);
      add_reply(reply, place);
      // An annotation does not name its job.
      const std::string message = text_in(reply, "message");
      if (tells_of_time_limit(message) && !numbers.empty()) {
        saved_.put(fmt::format("annotation {}", std::ranges::max(numbers)), message);
      }
    });
    Limits streamed = limits_;
    streamed.case_bytes = SIZE_MAX;
    stream_text(file, streamed, TextKind::log,
                [&](std::string_view piece) { splitter.feed(piece); });
    splitter.finish();
  } else if (kind == ".zip" && !numbers.empty()) {
    saved_.put(fmt::format("zip {} latest", numbers.back()), file.string());
    if (numbers.size() > 1) {
      saved_.put(fmt::format("zip {} {}", numbers[numbers.size() - 2], numbers.back()),
                 file.string());
    }
  } else if ((kind == ".txt" || kind == ".log" || kind.empty()) && !numbers.empty()) {
    saved_.put(fmt::format("log {}", std::ranges::max(numbers)), file.string());
  }
}

void SavedActions::add_reply(const Json& reply, const Place& place) {
  if (is_refusal(reply)) {
    notify_(fmt::format("{}: GitHub refused this request: {}", to_string(place),
                        text_in(reply, "message")));
  } else if (reply.contains("format")) {
    return;  // A scan that was written into the folder.
  } else if (reply.contains("run_id")) {
    add_job(reply, place);
  } else if (reply.contains("workflow_id") || reply.contains("head_sha")) {
    add_run(reply, place);
  }
  for (const Json& run : member_of(reply, "workflow_runs")) add_run(run, place);
  for (const Json& job : member_of(reply, "jobs")) add_job(job, place);
}

void SavedActions::add_run(const Json& reply, const Place& place) {
  const WorkflowRun run = workflow_run_from(reply);
  check_conclusion(run.conclusion, place);
  if (run.id == 0 || run.sha.empty() || run.created <= 0) {
    throw lacking(place, "run", R"(a number "id", a "head_sha" and a time "created_at")");
  }
  const std::string key = fmt::format("run {:020} {:04}", run.id, run.attempt);
  const std::optional<std::string> other = saved_.find(key);
  if (!other || supersedes(run, unpacked<WorkflowRun>(*other))) saved_.put(key, packed(run));
  span_ = {span_.until == 0 ? run.created : std::min(span_.since, run.created),
           std::max(span_.until, run.created)};
  const std::vector<std::string_view> parts = split(run.url, '/');
  if (parts.size() < 5) return;
  const std::string repository = fmt::format("{}/{}", parts[3], parts[4]);
  if (!repository_.empty() && ascii_lower(repository) != ascii_lower(repository_)) {
    throw Error(place,
                fmt::format("the folder holds runs of both {} and {}", repository_, repository),
                {"keep a folder for each repository"});
  }
  repository_ = repository;
}

void SavedActions::add_job(const Json& reply, const Place& place) {
  WorkflowJob job = workflow_job_from(reply);
  check_conclusion(job.conclusion, place);
  if (job.id == 0 || job.run_id == 0 || job.name.empty()) {
    throw lacking(place, "job", R"(the numbers "id" and "run_id", and a "name")");
  }
  if (job.attempt == 0) {
    notify_(R"(some jobs lack "run_attempt", and count as of the first attempt)");
    job.attempt = 1;
  }
  const std::string key = fmt::format("job {} {:04} {:020}", job.run_id, job.attempt, job.id);
  if (!job.conclusion.empty() || !saved_.find(key)) saved_.put(key, packed(job));
}

std::vector<WorkflowRun> SavedActions::attempts_of(std::int64_t run_id) const {
  std::vector<WorkflowRun> attempts;
  saved_.each(fmt::format("run {:020} ", run_id), [&](std::string_view, std::string_view bytes) {
    attempts.push_back(unpacked<WorkflowRun>(bytes));
  });
  return attempts;
}

void SavedActions::list_runs(ScanWindow window,
                             const std::function<void(const WorkflowRun&)>& take) {
  saved_.each("run ", [&](std::string_view, std::string_view bytes) {
    auto run = unpacked<WorkflowRun>(bytes);
    const std::vector<WorkflowRun> attempts = attempts_of(run.id);
    // An attempt's own reply is dated by that attempt.
    run.created = std::ranges::min(attempts, {}, &WorkflowRun::created).created;
    const bool in_window = run.created >= window.since && run.created <= window.until;
    if (in_window && run.attempt == attempts.back().attempt) take(run);
  });
}

std::optional<RunHistory> SavedActions::history(const WorkflowRun& run, Asking /*asking*/) {
  RunHistory history{.attempts = attempts_of(run.id)};
  saved_.each(fmt::format("job {} ", run.id), [&](std::string_view, std::string_view bytes) {
    auto job = unpacked<WorkflowJob>(bytes);
    if (job.attempt <= run.attempt) history.jobs.push_back(std::move(job));
  });
  // A run that failed before any job started has none, so only a rerun is known to lack them.
  if (history.jobs.empty()) {
    if (run.attempt > 1) return std::nullopt;
    notify_(
        "some runs on commits with a failure have no jobs in the folder, and count without them");
  } else if (history.jobs.front().attempt > 1 && history.attempts.front().attempt > 1) {
    notify_(
        "some reruns have no jobs of their first attempt, which counts as a wait for approval; "
        "were the jobs saved with `filter=all`?");
  }
  mark_hung_jobs(history, [&](const WorkflowJob& job) { return time_limit_annotation(job); });
  return history;
}

// Some runners write it into the log too.
std::string SavedActions::time_limit_annotation(const WorkflowJob& job) {
  if (const auto message = saved_.find(fmt::format("annotation {}", job.id))) return *message;
  const auto file = saved_.find(fmt::format("log {}", job.id));
  const std::string excerpt = file ? excerpt_log_file(*file, {.limits = limits_}) : "";
  for (const std::string_view line : split(excerpt, '\n')) {
    if (line.starts_with("##[error]The job") && tells_of_time_limit(line)) return std::string(line);
  }
  return "";
}

std::optional<LogExcerpt> SavedActions::log(const WorkflowJob& job, FetchedZips& /*zips*/,
                                            Asking /*asking*/) {
  std::optional<LogExcerpt> log;
  if (const auto file = saved_.find(fmt::format("log {}", job.id))) {
    const std::string text = excerpt_log_file(*file, {.limits = limits_});
    if (is_refusal(object_in(text))) {
      log = {.expired = true};
    } else if (!text.empty()) {
      return LogExcerpt{.text = text};
    }
  }
  std::optional<std::string> zip = saved_.find(fmt::format("zip {} {}", job.run_id, job.attempt));
  if (!zip && job.attempt == attempts_of(job.run_id).back().attempt) {
    zip = saved_.find(fmt::format("zip {} latest", job.run_id));
  }
  const auto text = zip ? excerpt_job_in_zip(*zip, *zip, job.name, limits_) : std::nullopt;
  return text ? LogExcerpt{.text = *text} : log;
}

}  // namespace assay::flaky
