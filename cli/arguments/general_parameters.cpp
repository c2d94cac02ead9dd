#include "cli/arguments/general_parameters.h"

namespace assay::cli {

std::vector<Parameter> general_parameters(Console& console, Path& config) {
  return {
      option("--json", switch_value(console.json), "Print one JSON object"),
      option("-q,--quiet", switch_value(console.quiet), "No warnings and no progress bar"),
      option("--config", path_value(config, "FILE"), "Settings (default: assay.toml, if there)"),
  };
}

std::vector<Parameter> limit_parameters(Limits& limits) {
  return {
      setting("--encoding", text_value(limits.encoding, "NAME"),
              "Of corpora, predictions and logs (UTF-8)"),
      setting("--max-case-size", size_value(limits.case_bytes), "One case or log (256MiB)"),
      setting("--max-archive-size", size_value(limits.archive_bytes),
              "One archive, unpacked (2GiB)"),
      setting("--max-reply-size", size_value(limits.reply_bytes), "One reply from a model (16MiB)"),
      setting("--max-nesting", count_value(limits.nesting, 1, 1000),
              "Nesting in JSON or TOML (200)"),
      setting("--max-cases", count_value(limits.cases, 1, UINT32_MAX / 10),
              "In a corpus (2000000); predictions may be five times that"),
      setting("--max-labels", count_value(limits.labels, 1), "Distinct labels (10000)"),
  };
}

}  // namespace assay::cli
