#pragma once

#include "harness/suite/suite.h"

namespace assay {

// Over the suite's columns of that size, once they are filled.
Ranking rank_across(const Suite& suite, std::size_t per_label);

}  // namespace assay
