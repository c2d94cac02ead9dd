#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/loose_json.h"
#include "harness/store/prediction.h"
#include "harness/store/prediction_columns.h"
#include "support/io/read_buffer.h"

namespace assay {

// A case as another tool logged it. Such tools know passes and failures, not predicted labels.
struct LoggedCase {
  Prediction row;  // With no `predicted` until `settle_answers`.
  std::string answer;
  std::vector<std::string> also_right;  // Answers that the tool takes for the gold label.
  std::optional<bool> passed;           // The tool's verdict on the case.
  std::optional<bool> names_gold;       // A grading model's verdict on the answer.
  std::string excluded;  // If the gold label is only that the answer is not this one.
};

struct LoggedRun {
  std::string tool;
  std::string name;
  std::vector<LoggedCase> cases;
  std::vector<std::string> warnings;
};

// A run for each pair of a provider and a prompt.
std::vector<LoggedRun> read_promptfoo(std::string text, const std::string& file,
                                      const PredictionFileOptions& options);

// Their names alone, which need no gold labels.
std::vector<std::string> promptfoo_run_names(std::string text, const std::string& file);

// The model under test.
std::string inspect_model(ReadBuffer& log, bool zipped, const std::string& file);

LoggedRun read_inspect_json(std::string text, const std::string& file,
                            const PredictionFileOptions& options);
LoggedRun read_inspect_zip(std::string_view zip, const std::string& file,
                           const PredictionFileOptions& options);

// The label that a JSON object states: its member `key`, or with no key the likeliest by name.
const LooseJson& stated_label(const LooseJson& object, std::string_view key = {});

// Adds an object's short plain members, but for `except`, to the row's slices.
void add_logged_slices(const LooseJson& object, std::string_view except, Prediction& row);

// Reads each answer as a label, and warns where that and the tool's verdict differ.
void settle_answers(LoggedRun& run, std::string_view label_key_in_json);

}  // namespace assay
