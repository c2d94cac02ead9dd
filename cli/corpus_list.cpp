#include <memory>

#include "cli/commands.h"
#include "harness/report/corpus_tools_report.h"

namespace assay::cli {

Command corpus_list_command() {
  const auto manifest = std::make_shared<Path>();
  return {
      .name = "corpus list",
      .summary = "List the corpora and tasks that can be named",
      .example = "assay corpus list",
      .parameters = {setting("--manifest", path_value(*manifest, "FILE"),
                             "Your own entries, beside the built-in ones")},
      .run =
          [manifest](Invocation& invocation) {
            const Context& context = invocation.context;
            invocation.console.show(list_catalogue(public_corpora(*manifest, context.limits),
                                                   corpora_folder(context.cache_folder),
                                                   context.notify));
            return ExitStatus::ok;
          },
  };
}

}  // namespace assay::cli
