#include "harness/run/run_writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "classifiers/usage.h"
#include "harness/score/summary_json.h"
#include "support/io/leftovers.h"

namespace assay {
namespace {

std::string row_key(std::string_view id, std::uint32_t repeat) {
  return fmt::format("{} {}", repeat, id);
}

bool is_unanswered(const Prediction& row) {
  return row.error && (row.error->kind == transport_failure || row.error->kind == rejected_failure);
}

std::string slug(std::string_view name) {
  std::string plain;
  for (const char c : name.substr(0, 40)) {
    const bool safe = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (safe || (!plain.empty() && plain.back() != '-')) plain += safe ? c : '-';
  }
  return plain.empty() || plain.back() == '-' ? plain : plain + "-";
}

bool is_unfinished_twin(const Path& folder, const RunRecord& record) {
  try {
    const RunRecord found = read_run_record(folder);
    return found.status != RunStatus::finished && run_key(found) == run_key(record);
  } catch (const Error&) {
    return false;  // Killed before its record was written: there is nothing to resume.
  }
}

// Nothing if another process has it, or has just removed it.
std::optional<Descriptor> claim_run_folder(const Path& folder) {
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (!lock && errno != ENOENT) throw file_error(folder, "lock", errno);
  if (lock && claim_unfinished(lock, folder)) return lock;
  return std::nullopt;
}

// What a kill or a full disk leaves before the record is written.
void remove_if_never_begun(const Path& folder) {
  std::error_code unreadable;
  if (std::filesystem::exists(folder / "run.json", unreadable) || unreadable) return;
  if (const std::optional<Descriptor> lock = claim_run_folder(folder)) {
    remove_drafts(folder);
    ::rmdir(folder.c_str());
  }
}

}  // namespace

BareAnswer bare_answer(const Prediction& row) {
  return {row.raw_predicted.empty() ? row.predicted : row.raw_predicted,
          row.confidence.value_or(0)};
}

RunWriter::RunWriter(const Path& out, RunRecord record, const Limits& limits)
    : record_(std::move(record)), limits_(limits) {
  make_folders(out);
  const std::string corpus = record_.corpora.empty() ? "" : slug(record_.corpus.name);
  const std::string suffix =
      "-" + corpus + slug(record_.classifier) + run_key(record_).substr(0, 8);
  if (!take_up_unfinished(out, suffix)) start_new(out, suffix);
  if (std::filesystem::exists(folder_ / predictions_name)) keep_answered_rows();
  write_run_record(folder_, record_);
  predictions_.emplace(folder_ / predictions_name);
}

bool RunWriter::take_up_unfinished(const Path& out, const std::string& suffix) {
  std::vector<Path> twins;
  for (const auto& entry : std::filesystem::directory_iterator(out)) {
    if (entry.path().filename().string().ends_with(suffix)) twins.push_back(entry.path());
  }
  std::ranges::sort(twins, std::greater{});
  for (const Path& twin : twins) {
    remove_if_never_begun(twin);
    if (!is_unfinished_twin(twin, record_)) continue;
    lock_ = try_lock(twin);
    // Its writer may have finished it between the look and the lock.
    if (!lock_ || !is_unfinished_twin(twin, record_)) continue;
    const RunRecord earlier = read_run_record(twin);
    folder_ = twin;
    record_.time = earlier.time;
    record_.seconds = earlier.seconds;
    if (!has_replies(record_.overhead)) record_.overhead = earlier_overhead_ = earlier.overhead;
    // Its rows are about to change, so it is not whole until it is finished again.
    write_run_record(folder_, record_);
    return true;
  }
  return false;
}

void RunWriter::start_new(const Path& out, const std::string& suffix) {
  record_.time = time_now();
  std::string stamp = record_.time.substr(0, record_.time.find('.'));
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':'; });
  std::ranges::replace(stamp, 'T', '-');
  // Making the folder is the claim on its name, so two writers never share one.
  for (int attempt = 1; folder_.empty(); ++attempt) {
    const std::string counter = attempt == 1 ? "" : fmt::format(".{}", attempt);
    const Path folder = out / (stamp + counter + suffix);
    std::error_code fault;
    const bool made = std::filesystem::create_directory(folder, fault);
    if (fault) throw file_error(folder, "make the folder", fault.value());
    if (!made) continue;
    lock_ = claim_run_folder(folder);
    if (lock_) folder_ = folder;
  }
}

void RunWriter::keep_answered_rows() {
  const Path file = folder_ / predictions_name;
  LineAppender{file}.sync();
  if (std::filesystem::is_empty(file)) return;
  AtomicFile kept(file);
  read_predictions(file, {.limits = limits_}, [&](const Prediction& row, std::size_t) {
    const Usage usage = row.usage.value_or(Usage{});
    if (is_unanswered(row)) {
      record_.overhead = earlier_overhead_ += paid_in_vain(usage);
    } else if (resumed_.emplace(row_key(row.id, row.repeat.value_or(0)), bare_answer(row)).second) {
      kept.write(prediction_line(row));
      resumed_usage_ += usage;
    }
  });
  kept.commit();
}

const BareAnswer* RunWriter::resumed(std::string_view id, std::uint32_t repeat) const {
  const auto found = resumed_.empty() ? resumed_.end() : resumed_.find(row_key(id, repeat));
  return found == resumed_.end() ? nullptr : &found->second;
}

void RunWriter::start_afresh() {
  predictions_.reset();
  write_atomically(folder_ / predictions_name, "");
  predictions_.emplace(folder_ / predictions_name);
  resumed_.clear();
  record_.time = time_now();
  record_.seconds = 0;
  earlier_overhead_ += paid_in_vain(std::exchange(resumed_usage_, {}));
  add_overhead({});
  write_run_record(folder_, record_);
}

void RunWriter::add_overhead(const Usage& usage) {
  own_overhead_ += usage;
  record_.overhead = earlier_overhead_;
  record_.overhead += own_overhead_;
  // Each attempt trains anew, and a run with an empty cache would do so once.
  if (record_.overhead.full_cost_usd) {
    record_.overhead.full_cost_usd =
        std::max(earlier_overhead_.full_cost_usd, own_overhead_.full_cost_usd);
  }
  if (has_replies(usage)) write_run_record(folder_, record_);
}

bool RunWriter::has(std::string_view id, std::uint32_t repeat) const {
  return resumed(id, repeat) != nullptr;
}

void RunWriter::add(const Prediction& prediction) {
  const std::string line = prediction_line(prediction);
  const std::scoped_lock lock(mutex_);
  // After a failed write the file may end in half a line, which no later row may follow.
  if (!predictions_) throw Error(Place{(folder_ / predictions_name).string()}, "cannot write");
  try {
    predictions_->append(line);
  } catch (const Error&) {
    predictions_.reset();
    throw;
  }
  if (is_unanswered(prediction)) {
    last_unanswered_ = prediction.error;
  } else {
    answered_ = true;
  }
  unreached_ = unreached_ || (prediction.error && prediction.error->kind == transport_failure);
}

RunSummary RunWriter::score(const Identity& findings, const SummaryOptions& options,
                            const Notify& notify) {
  predictions_->sync();
  record_.status = unreached_ ? RunStatus::unreached : RunStatus::finished;
  record_.findings = findings;
  record_.seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  const RunSource source = stored_source(folder_, record_);
  if (record_.rows == 0) return {.source = source};
  return summarise(load_run(source, {.file = {.limits = limits_, .notify = notify}}), options);
}

void RunWriter::finish(const RunSummary& summary) {
  write_atomically(folder_ / metrics_name, pretty_json(stored_metrics_json(summary)));
  if (summary.source.record) record_.time = summary.source.record->time;
  write_run_record(folder_, record_);
}

std::optional<Failure> RunWriter::discard_if_unanswered() {
  if (answered_ || !resumed_.empty() || record_.overhead.requests > 0) return std::nullopt;
  std::error_code ignored;
  for (const char* name : {predictions_name, metrics_name, "run.json"}) {
    std::filesystem::remove(folder_ / name, ignored);
  }
  std::filesystem::remove(folder_, ignored);
  return last_unanswered_;
}

}  // namespace assay
