#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "corpus/formats/read_corpus.h"
#include "corpus/tools/leaks.h"
#include "corpus/tools/prepare.h"
#include "harness/audit/giveaways.h"
#include "harness/audit/precision.h"
#include "harness/audit/suspects.h"

namespace assay {

struct AuditOptions {
  std::string corpus = default_corpus;
  std::string train;  // Another corpus, to look for leaks from.
  std::string task;
  ReadOptions reading;
  double similarity = default_similarity;
  CorpusPrecisionOptions precision;

  // Labels are checked with one of these, or not at all.
  std::optional<Spec> classifier;
  Path predictions;

  std::size_t folds = 5;
  std::optional<std::size_t> suspects;  // Absent: those for which the model prefers another label.
};

struct LabelBalance {
  std::size_t cases = 0;
  std::size_t units = 0;
  std::array<std::size_t, 4> by_split{};  // By Split.
};

struct LeakedCase {
  const Case* held_out = nullptr;
  const Case* source = nullptr;
  Leak::By by = Leak::By::same_text;
  double similarity = 0;
};

// What may mislead in a corpus. Sets of cases are in the order of their ids.
struct Audit {
  std::unique_ptr<Corpus> corpus;  // With the texts as a classifier is shown them.
  std::unique_ptr<Corpus> train;   // May be null.
  double similarity = 0;
  bool are_logs = false;
  bool has_sides = false;  // Whether there is anything for a leak to cross.

  std::map<std::string, LabelBalance> labels;
  std::vector<std::string> untrained_labels;  // Scored, and never on the training side.
  std::vector<std::string> unscored_labels;   // The reverse.
  Cases empty;

  std::vector<Cases> duplicates;        // The same or nearly, but for a group's own variations.
  std::vector<Cases> exact_duplicates;  // Each is within one of `duplicates`.
  std::vector<Cases> conflicts;         // Exact duplicates with two labels and equal features.
  std::vector<Cases> near_conflicts;    // Other duplicates with two labels.

  std::vector<LeakedCase> leaked;
  std::vector<Cases> leaks;  // Each leaked case, with all that belongs on one side with it.

  std::optional<LabelCheck> label_check;
  Giveaways giveaways;
  CorpusPrecision precision;
};

// `context` is complete but for its task.
Audit audit_corpus(const AuditOptions& options, const Registry& registry, Context context);

bool is_one_group(const Cases& cases);

}  // namespace assay
