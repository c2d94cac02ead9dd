#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "classifiers/drift.h"
#include "harness/score/summary.h"
#include "support/io/descriptor.h"

namespace assay {

BareAnswer bare_answer(const Prediction& row);

// A run folder that is being filled. No other process can take it meanwhile.
class RunWriter {
 public:
  // Takes up an unfinished run with the same key below `out`, else starts a new one there.
  RunWriter(const Path& out, RunRecord record, const Limits& limits);

  const Path& folder() const { return folder_; }

  // The rows that an earlier attempt left.
  std::size_t rows_resumed() const { return resumed_.size(); }
  bool has(std::string_view id, std::uint32_t repeat) const;

  // What that attempt answered. Null if it left no such row.
  const BareAnswer* resumed(std::string_view id, std::uint32_t repeat) const;

  // Drops those rows, as another program's.
  void start_afresh();

  // Adds what was spent outside the rows, and stores it at once.
  void add_overhead(const Usage& usage);

  // Safe to call from any thread. The row outlives a kill of this process.
  void add(const Prediction& prediction);

  // Once every row is there: the figures, from what was stored, so that `assay score` must agree.
  RunSummary score(const Identity& findings, const SummaryOptions& options, const Notify& notify);

  // Writes the figures, and then marks the run as whole.
  void finish(const RunSummary& summary);

  // Removes the folder if no case has been answered: a server that is down is no score. Returns
  // the last failure then, if there was one.
  std::optional<Failure> discard_if_unanswered();

 private:
  bool take_up_unfinished(const Path& out, const std::string& suffix);
  void start_new(const Path& out, const std::string& suffix);
  void keep_answered_rows();

  RunRecord record_;
  Limits limits_;
  Path folder_;
  std::optional<Descriptor> lock_;
  std::unordered_map<std::string, BareAnswer> resumed_;
  Usage resumed_usage_;
  Usage earlier_overhead_;
  Usage own_overhead_;
  std::mutex mutex_;
  std::optional<LineAppender> predictions_;
  bool answered_ = false;
  std::optional<Failure> last_unanswered_;
  bool unreached_ = false;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace assay
