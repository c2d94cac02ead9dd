#pragma once

#include <vector>

#include "cli/arguments/command.h"
#include "corpus/formats/read_corpus.h"
#include "harness/store/prediction_columns.h"

namespace assay::cli {

Parameter date_order_parameter(TableOptions& table);
std::vector<Parameter> corpus_parameters(ReadOptions& options);
std::vector<Parameter> prediction_parameters(PredictionFileOptions& options);

}  // namespace assay::cli
