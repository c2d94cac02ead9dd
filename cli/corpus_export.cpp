#include <memory>

#include "cli/arguments/rewrite_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"

namespace assay::cli {

Command corpus_export_command() {
  const auto options = std::make_shared<RewriteOptions>();
  return {
      .name = "corpus export",
      .summary = "Write a corpus, or a part of it, as JSON Lines or CSV",
      .example = "assay corpus export banking77 --split train --per-label 10 -o few-shot.csv",
      .parameters =
          joined({rewrite_parameters(*options),
                  {option("--corrections", texts_value(options->corrections, "FILE"),
                          "Change labels in the copy: rows of id, label, was and note")}}),
      .run =
          [options](Invocation& invocation) {
            return run_rewrite(*options, invocation, export_corpus);
          },
  };
}

}  // namespace assay::cli
