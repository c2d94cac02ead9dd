#include <memory>

#include "cli/commands.h"
#include "harness/report/corpus_tools_report.h"

namespace assay::cli {
namespace {

struct FetchFlags {
  std::vector<std::string> names;
  Path manifest;
  FetchOptions fetch;
};

ExitStatus run_fetch(const FetchFlags& flags, Invocation& invocation) {
  const Context& context = invocation.context;
  FetchOptions options = flags.fetch;
  const bool cached = options.corpora.empty();
  if (cached) options.corpora = corpora_folder(context.cache_folder);
  options.limits = context.limits;
  options.notify = context.notify;
  options.progress = context.progress;
  invocation.console.show(FetchReport{
      fetch_corpora(flags.names, public_corpora(flags.manifest, context.limits), options), cached});
  return ExitStatus::ok;
}

}  // namespace

Command corpus_fetch_command() {
  const auto flags = std::make_shared<FetchFlags>();
  FetchOptions& options = flags->fetch;
  return {
      .name = "corpus fetch",
      .summary = "Download public corpora, so that commands take them by name",
      .example = "assay corpus fetch banking77 && assay eval banking77",
      .parameters =
          {
              required("name", texts_value(flags->names, "NAME"),
                       "As `assay corpus list` shows it"),
              option("-o,--output,--out", path_value(options.corpora, "DIR"),
                     "Store it as DIR/NAME, not in the cache folder"),
              setting("--manifest", path_value(flags->manifest, "FILE"),
                      "Your own entries, beside the built-in ones"),
              setting("--mirror", path_or_name_value(options.mirror, "URL|DIR"),
                      "Take each file from there, as NAME/FILE"),
              option("--force", switch_value(options.force), "Fetch again, whatever is there"),
          },
      .run = [flags](Invocation& invocation) { return run_fetch(*flags, invocation); },
  };
}

}  // namespace assay::cli
