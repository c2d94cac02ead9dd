#pragma once

#include <span>

#include "corpus/case.h"
#include "support/limits.h"

namespace assay {

// Gives each case with no id the hash of its text. Equal texts get "-2", "-3" and so on, in a way
// that does not depend on the order of the cases.
void assign_missing_ids(std::span<Case> cases, const Limits& limits);

}  // namespace assay
