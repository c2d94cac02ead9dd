#pragma once

#include "cli/cache/prune.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::cli {

void render(const CacheContents& contents, Page& page);
void to_json(Json& json, const CacheContents& contents);

void render(const Pruned& pruned, Page& page);
void to_json(Json& json, const Pruned& pruned);

}  // namespace assay::cli
