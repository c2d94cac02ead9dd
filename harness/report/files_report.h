#pragma once

#include <string>
#include <vector>

#include "harness/report/page.h"
#include "support/io/files.h"
#include "support/json/json.h"

namespace assay {

// What a command shows when its result is files.
struct FilesWritten {
  std::vector<Path> files;
  std::string next_step;
};

void render(const FilesWritten& written, Page& page);
void to_json(Json& json, const FilesWritten& written);

}  // namespace assay
