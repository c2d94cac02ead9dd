#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/io/files.h"
#include "support/limits.h"

namespace assay {

struct ExcerptOptions {
  std::size_t budget_bytes = 6000;
  Limits limits;
};

// The part of a CI log that tells why the job failed, without timestamps, terminal codes or
// secrets. Each cut is marked with the number of lines left out.
std::string excerpt_log(std::string_view log, const ExcerptOptions& options);

// The same for a log file, gzipped or not, a GitHub Actions log zip, or "-" for standard input,
// in one pass and bounded memory.
std::string excerpt_log_file(const Path& path, const ExcerptOptions& options);

}  // namespace assay
