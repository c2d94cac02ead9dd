#pragma once

#include "support/embedded.h"

namespace assay {

// The files below flaky/data.
EmbeddedFiles flaky_data();

}  // namespace assay
