#pragma once

#include <string_view>
#include <vector>

#include "corpus/logs/signal.h"

namespace assay {

struct ExcerptLine {
  std::string_view text;  // Trimmed, and never empty.
  Signal signal = Signal::none;
};

// The lines of an excerpt. An error that the next line says is tried again counts as a retry.
std::vector<ExcerptLine> lines_of_log(std::string_view log);

// Whether it may tell why the job failed: no command, warning, retry or test that passed does.
bool may_be_a_cause(const ExcerptLine& line);
std::vector<ExcerptLine> possible_causes(const std::vector<ExcerptLine>& lines);

// Of `possible_causes`, those that report a failure or stand beside one; of many, the first and
// last.
std::vector<ExcerptLine> lines_at_failures(const std::vector<ExcerptLine>& possible);

}  // namespace assay
