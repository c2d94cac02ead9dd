#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay {

// What the gate made of a run. It lies in the run's folder as gate.json, and so goes where it goes.
struct GateMark {
  enum class Verdict {
    started,  // It passed with leave to have no baseline.
    passed,
    accepted,
    failed,
    inconclusive,
  };

  Verdict verdict = Verdict::passed;
  std::optional<std::string> baseline;
  bool anchor = false;                // Whether later runs are held to this one.
  std::vector<std::string> replaced;  // The classifiers whose place this one took.
  std::vector<std::string> reasons;

  bool let_through() const { return verdict < Verdict::failed; }
};

std::optional<GateMark> read_gate_mark(const Path& folder);
void write_gate_mark(const Path& folder, const GateMark& mark);

}  // namespace assay
