#pragma once

#include "harness/report/screen.h"
#include "harness/run/train.h"
#include "support/json/json.h"

namespace assay {

// What `train` shows.
void render(const TrainedModel& model, Screen& screen);
void to_json(Json& json, const TrainedModel& model);

}  // namespace assay
