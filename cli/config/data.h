#pragma once

#include "support/embedded.h"

namespace assay {

// The files below cli/data.
EmbeddedFiles cli_data();

}  // namespace assay
