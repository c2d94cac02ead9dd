#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/classifier.h"
#include "corpus/labels.h"
#include "corpus/splits.h"
#include "support/io/commit.h"
#include "support/io/files.h"
#include "support/json/json.h"

namespace assay {

constexpr int run_format = 1;

enum class RunStatus {
  running,    // Or it was interrupted: some rows are missing.
  unreached,  // Every row is there, but some requests never got through.
  finished,
};

struct CorpusStamp {
  std::string name;
  std::string hash;
  std::size_t cases = 0;
  std::size_t unlabelled = 0;  // Rows that were left out.
  std::string folder;          // It tells one test.csv from another.
  std::size_t ties = 0;        // Of annotators' votes.
};

struct TaskStamp {
  std::string name;
  std::string origin;
  std::string hash;
  std::optional<std::string> abstain;
  LabelScheme scheme;
};

// How the cases of a run were chosen and judged.
struct RunSettings {
  std::uint64_t seed = 0;
  std::size_t repeats = 1;
  double min_confidence = 0;
  std::string scored_on;             // "all", "newest", or the name of a split.
  std::string training;              // In words; empty for a classifier that does not learn.
  std::optional<std::size_t> limit;  // Present only if it left cases out.
  std::vector<std::string> subset;   // The filters that picked the cases, if any did.
  std::optional<Shard> shard;
  bool cache = true;
  bool keep_leaks = false;
  std::size_t per_label = 0;  // The most training cases of a label, or 0 for all.
  std::size_t draw = 0;       // Which sample of that size it learnt from, from 1,
  std::size_t draws = 0;      // of how many.
  std::vector<std::string> perturb;
};

// What was done about cases that copy each other.
struct CopyCounts {
  std::size_t scored = 0;    // Cases that count as one unit with their copies.
  std::size_t left_out = 0;  // Training cases that would give a scored one away.
  bool by_time = false;      // The past was learnt from as it is.
};

// The content of run.json.
struct RunRecord {
  std::string version;
  RunStatus status = RunStatus::running;
  std::string classifier;
  std::string spec;
  Identity identity;
  Identity findings;
  bool free = false;
  CorpusStamp corpus;
  std::optional<CorpusStamp> train;
  TaskStamp task;
  RunSettings settings;
  std::size_t rows = 0;    // That a whole run has.
  std::string cases_hash;  // Of the ids that were chosen, before sharding.
  std::string time;        // When it started, in UTC, to the microsecond: sorting by it works.
  double seconds = 0;
  std::optional<Commit> commit;
  std::vector<std::string> warnings;
  CopyCounts copies;
  std::map<std::string, std::size_t> sampled_from;  // With --limit: each label's cases in all.
  std::vector<std::string> beside;                  // The other classifiers of its command.
  std::vector<std::string> corpora;                 // All of its command, if that had several.
  Usage overhead;                                   // What was spent that no row holds.
};

// As `RunRecord::time` has it.
std::string time_now();

// Equal for runs that ask the same classifier the same questions.
std::string run_key(const RunRecord& record);

// Equal for runs that differ at most in their seed and draw.
std::string method_key(RunRecord record);

// Equal for runs on the same cases, with the same texts and gold labels.
inline std::string cases_key(const RunRecord& record) {
  return record.corpus.hash + record.cases_hash;
}

Json run_record_json(const RunRecord& record);
void write_run_record(const Path& folder, const RunRecord& record);
RunRecord read_run_record(const Path& folder);

}  // namespace assay
