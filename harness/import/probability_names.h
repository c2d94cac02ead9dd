#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "harness/store/prediction_columns.h"

namespace assay {

// A family is one way to name a column after a label, such as `p_LABEL`. They count from 0, the
// likeliest first, to that of the label alone.
constexpr std::size_t bare_family = 29;

// The label that a column would be the probability of, if it is of that family.
std::optional<std::string> subject_in(std::string_view name, const Column& column,
                                      std::size_t family);

// Such as `y_score`. `key` is as `column_key` gives it.
bool names_a_lone_probability(const std::string& key);

}  // namespace assay
