#pragma once

#include "harness/run/candidate.h"
#include "harness/run/run_writer.h"

namespace assay {

// An identity cannot cover a program's imports, or what stands behind an address. So some of the
// rows that an earlier attempt left are asked again, and if they are another version's, all go.
void check_resumed_rows(const Experiment& experiment, const Candidate& candidate,
                        RunWriter& writer);

}  // namespace assay
