#pragma once

#include <vector>

#include "classifiers/verdict.h"
#include "corpus/formats/records.h"
#include "harness/import/surveyed_columns.h"

// Scores in the forms that models give them.
namespace assay {

// Of a list in JSON, or as Python or NumPy prints it. Empty if it is anything else.
std::vector<double> numbers_in_list(const Field& field);

// What a transformers pipeline gives: {"label", "score"}, a list of those, or {"labels", "scores"}.
// A label with no score has NaN. Empty if it is anything else.
Probabilities pipeline_scores(const Field& field);

// How far from 1 rounding can take the sum of that many chances.
double rounding_of_a_sum(std::size_t count);

// Makes chances of them that sum to 1.
void normalise(Probabilities& scores, ScoreScale scale);

// The same where a case may have several labels, so that each chance stands alone.
void make_chances(Probabilities& scores, ScoreScale scale);

// The labels whose chance is a half or more, or is not stated.
std::string likely_set(const Probabilities& chances);

}  // namespace assay
