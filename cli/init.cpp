#include <memory>

#include "cli/commands.h"
#include "cli/config/starter.h"
#include "harness/report/files_report.h"

namespace assay::cli {

Command init_command() {
  struct InitOptions {
    Path folder = ".";
    bool force = false;
  };
  const auto options = std::make_shared<InitOptions>();
  return {
      .name = "init",
      .summary = "Write a commented config and task to start from",
      .example = "assay init && assay eval",
      .parameters = {option("folder", path_value(options->folder, "DIR"), "Where (default: here)"),
                     option("--force", switch_value(options->force),
                            "Replace files that are there")},
      .run =
          [options](Invocation& invocation) {
            invocation.console.show(FilesWritten{
                write_starter_files(options->folder, options->force),
                "Try `assay eval` beside them, then point assay.toml at your own cases."});
            return ExitStatus::ok;
          },
      .reads_config = false,
  };
}

}  // namespace assay::cli
