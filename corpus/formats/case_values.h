#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "corpus/case.h"
#include "corpus/formats/records.h"

namespace assay {

// Each reads one field of a case, or refuses it saying what would do.

std::string_view scalar_in(const Field& field, const Place& place);

double weight_in(const Field& field, const Place& place, char delimiter);

Split split_in(const Field& field, const Place& place);

bool flag_in(const Field& field, const Place& place);

// Nothing for a missing value.
std::optional<double> feature_in(const Field& field, const Place& place);

}  // namespace assay
