#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/splits.h"

namespace assay {

// The case's id, label, group or slice. `key` is case-folded.
std::optional<std::string> column_value(const Case& item, const std::string& key);

// Refuses, in the name of `flag`, a column that no case has.
void require_column(const Cases& cases, const std::string& key, std::string_view flag);

// Filters are KEY=VALUE. Values of one key are alternatives, and all keys must hold.
void keep_where(Cases& cases, const std::vector<std::string>& filters);

}  // namespace assay
