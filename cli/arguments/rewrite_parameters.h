#pragma once

#include <functional>
#include <vector>

#include "cli/arguments/command.h"
#include "corpus/tools/corpus_rewrite.h"

namespace assay::cli {

// What the commands that write a corpus have in common.
std::vector<Parameter> rewrite_parameters(RewriteOptions& options);

// Runs `rewrite` with the invocation's limits and notices, and shows what it wrote, unless the
// cases themselves went to standard output.
ExitStatus run_rewrite(
    RewriteOptions options, Invocation& invocation,
    const std::function<WrittenCorpus(const RewriteOptions&, const ByteSink&)>& rewrite);

}  // namespace assay::cli
