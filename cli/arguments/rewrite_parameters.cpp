#include "cli/arguments/rewrite_parameters.h"

#include <unistd.h>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "corpus/formats/columns.h"
#include "corpus/tools/prepare.h"
#include "harness/report/corpus_tools_report.h"
#include "harness/run/reading.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

Value splits_value(std::vector<Split>& field) {
  return {.placeholder = "NAME",
          .take =
              [&field](const std::string& text) {
                const std::optional<Split> split = split_named(text);
                if (!split) throw Error("takes train, validation or test, not \"" + text + "\"");
                field.push_back(*split);
              },
          .repeatable = true};
}

// A table holds control characters as they are, and a terminal would obey them.
std::string for_terminal(std::string_view rows) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(rows, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

}  // namespace

// The filters are no settings: a `limit` meant for `eval` must not thin an export unasked.
std::vector<Parameter> rewrite_parameters(RewriteOptions& options) {
  const std::vector<std::pair<std::string, CorpusFormat>> formats{
      {"jsonl", CorpusFormat::jsonl},
      {"json", CorpusFormat::json},
      {"csv", CorpusFormat::csv},
      {"tsv", CorpusFormat::tsv},
      {"parquet", CorpusFormat::parquet}};
  SubsetOptions& subset = options.subset;
  return joined({
      {
          setting("corpus", path_or_name_value(options.corpus, "CORPUS"),
                  "Labelled cases (default: the built-in CI logs)"),
          option("-o,--output,--out", path_value(options.destination.path, "FILE|DIR"),
                 "A file, or a folder of train.* and test.* (default: standard output)"),
          option("--format", choice_value(options.destination.format, formats),
                 "Default: by the file's extension, else jsonl"),
          option("--force", switch_value(options.destination.force),
                 "Replace the corpus that the folder holds"),
          option("--split", splits_value(subset.splits), "Only the cases of this split"),
          option("--label", texts_value(subset.labels, "LABEL"), "Only the cases with this label"),
          option("--where", texts_value(subset.where, "KEY=VALUE"), "Only the cases of this slice"),
          option("--per-label", count_value(subset.per_label, 1), "At most N cases of each label"),
          option("--limit", count_value(subset.limit, 1), "A stratified sample of N cases"),
          option("--whole-groups", switch_value(subset.whole_groups),
                 "With --limit: take a group whole or not at all"),
          setting("--seed", count_value(options.seed, 0), "For samples and splits (default 0)"),
          option("--prepared", switch_value(options.prepared),
                 "Write the texts that classifiers see, such as log excerpts"),
          setting("--task", path_or_name_value(options.task, "FILE|NAME"),
                  "How texts are prepared"),
      },
      corpus_parameters(options.reading),
  });
}

ExitStatus run_rewrite(
    RewriteOptions options, Invocation& invocation,
    const std::function<WrittenCorpus(const RewriteOptions&, const ByteSink&)>& rewrite) {
  Console& console = invocation.console;
  if (console.json && options.destination.is_standard_output()) {
    throw Error("--json prints a summary, so the cases need another place",
                {"name a file with -o; or, for the cases as JSON, give --format json"});
  }
  if (options.destination.format == CorpusFormat::parquet &&
      options.destination.is_standard_output())
    throw Error("Parquet needs a file", {"name one with -o FILE"});
  if (options.corpus.empty()) options.corpus = default_corpus;
  options.reading = reading_in(invocation.context, std::move(options.reading));
  const bool to_terminal = ::isatty(STDOUT_FILENO) != 0;
  const WrittenCorpus written = rewrite(options, [&](std::string_view bytes) {
    console.write(to_terminal ? for_terminal(bytes) : bytes);
  });
  if (!options.destination.is_standard_output()) {
    console.show(written);
  } else if (written.corrections) {
    options.reading.notify(corrections_in_a_line(*written.corrections));
  }
  return ExitStatus::ok;
}

}  // namespace assay::cli
