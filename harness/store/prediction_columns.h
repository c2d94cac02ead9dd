#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/limits.h"

namespace assay {

struct PredictionFileOptions {
  std::string label_column;      // Empty: recognise it by its name.
  std::string predicted_column;  // Likewise.
  Limits limits;
  Notify notify = ignore_notice;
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
  slices,
  text,
  shortened,
  raw_reply,
  repaired,
  neighbours,
  usage,
  seconds,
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

// The names that are recognised, as `column_key` gives them.
std::vector<std::string> prediction_column_names();

// The slice's name, with a prefix if it would otherwise be read back as something else.
std::string stored_slice_name(const std::string& name);

// How pandas, R and spreadsheets write a missing value.
bool means_nothing(std::string_view text);

}  // namespace assay
