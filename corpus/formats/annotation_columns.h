#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "corpus/case.h"
#include "support/error.h"

namespace assay {

// The three forms of several annotators' labels, gathered from what was first read as slices.

// Such as annotator_id or worker: the column that says whose label a row has.
bool names_an_annotator(std::string_view key);

// Such as annotations or rater_2, as `column_key` gives it.
bool is_annotation_column(std::string_view key);

using PlaceOfCase = std::function<Place(std::size_t index)>;

// From an object or a list in a cell, and from a column an annotator.
void gather_annotations(std::span<Case> cases, const LabelOptions& options,
                        const PlaceOfCase& place_of);

// Where a case has a row for each annotator, its first row takes the labels of all. Returns for
// each row whether it was merged into an earlier one.
std::vector<bool> merge_annotators_rows(std::span<Case> cases, const LabelOptions& options,
                                        const PlaceOfCase& place_of);

}  // namespace assay
