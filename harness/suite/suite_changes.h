#pragma once

#include "harness/suite/suite.h"

namespace assay {

// In the cells that there are, in what went into them, and in what came out.
SuiteChanges changes_since(const SuiteRecord& earlier, const SuiteRecord& now);

}  // namespace assay
