#pragma once

#include <span>
#include <string>

#include "corpus/case.h"
#include "support/error.h"

// Columns beside the label that say what it is.
namespace assay {

// Whether each of the slice's values goes with a single label.
bool tells_label(const std::string& slice, std::span<const Case* const> cases);

// Keeps from classifiers the slices that hold an annotator's or a model's labels, by their names or
// their values. Figures are still broken down by them.
void hide_other_labels(std::span<Case> cases, const Notify& notify);

}  // namespace assay
