#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classifiers/verdict.h"
#include "corpus/labels.h"
#include "support/json/json.h"

namespace assay {

// One line of a predictions file: a case, and the checked verdict on it.
struct Prediction {
  std::string id;  // Empty in a file without ids.
  std::optional<std::uint32_t> repeat;
  std::string label;      // This and the next two may be sets; see label_sets.h.
  std::string predicted;  // `(abstain)` for an abstention with no label, `(error)` for an error.
  std::string raw_predicted;  // Before the floor; empty if the floor changed nothing.
  std::optional<double> confidence;
  Probabilities probabilities;
  std::vector<std::string> citations;
  std::vector<std::string> dropped_citations;
  std::optional<bool> evidence_hit;  // Present when the case has gold evidence.
  std::string explanation;
  std::optional<Failure> error;

  std::string group;
  bool must_pass = false;
  std::optional<double> weight;
  std::vector<std::pair<std::string, std::string>> slices;
  std::string text;  // As shown to the classifier.
  bool shortened = false;
  double floor = 0;  // That the verdict was held to. It is not stored.
  std::string raw_reply;
  std::vector<std::string> repaired;
  std::vector<Neighbour> neighbours;
  std::optional<Usage> usage;
  std::optional<double> seconds;
  std::vector<std::pair<std::string, std::string>>
      perturbed;     // What was predicted under each perturbation.
  std::string time;  // As a file made elsewhere spells it. It is not stored.
};

void to_json(Json& json, const Usage& usage);
void from_json(const Json& json, Usage& usage);
void to_json(Json& json, const Neighbour& neighbour);

// The prediction as a JSON line, with its line break.
std::string prediction_line(const Prediction& prediction);

}  // namespace assay
