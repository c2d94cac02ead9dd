#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"
#include "corpus/labels.h"
#include "support/error.h"
#include "support/limits.h"

namespace assay {

class PipeCopy;
struct MemoryTable;
struct Relabelling;

struct PredictionFileOptions {
  std::string label_column;      // Empty: recognise it by its name.
  std::string predicted_column;  // Likewise.
  Limits limits;
  Notify notify = ignore_notice;
  TableOptions table;
  LabelOptions labels;
  bool may_lack_gold = false;  // Then no score can be matched with the labels.
  std::string positive;        // The label that a lone score is of.

  // What `load_run` found out, so that every later reading gives the same rows.
  std::shared_ptr<const PipeCopy> pipe_copy;
  std::shared_ptr<const MemoryTable> in_memory;  // In place of the file.
  std::shared_ptr<const Relabelling> relabelling;

  std::size_t most_rows() const { return 5 * limits.cases; }
};

enum class Use {
  id,
  repeat,
  label,
  predicted,
  raw_predicted,
  confidence,
  probabilities,
  citations,
  dropped_citations,
  evidence_hit,
  explanation,
  error,
  error_kind,
  group,
  must_pass,
  weight,
  slices,
  text,
  shortened,
  raw_reply,
  repaired,
  neighbours,
  usage,
  seconds,
  perturbed,
  time,
  // A row has at most one column in each role above, and any number in those below.
  one_probability,
  one_slice,
  unused,
};

// What a column of a predictions file is for.
struct Column {
  Use role = Use::unused;
  std::size_t rank = 0;  // Of two columns in one role, the lower rank counts.
  std::string subject;   // The label of a probability, or the name of a slice.
};

Column prediction_column(std::string_view name);

// Whether a name in the role of the gold label may as well be about something else.
bool is_doubtful_gold(std::string_view name);

// The names that are recognised, as `column_key` gives them.
std::vector<std::string> prediction_column_names();

// The slice's name, with a prefix if it would otherwise be read back as something else.
std::string stored_slice_name(const std::string& name);

}  // namespace assay
