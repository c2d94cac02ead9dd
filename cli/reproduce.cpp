#include <memory>

#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/store/suite_record.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

struct ReproduceFlags {
  Path record;
  Path out = "results";
  std::string max_cost;
  bool dry_run = false;
  bool no_cache = false;
};

SuiteRecord record_at(const Path& path, const Notify& notify) {
  if (!std::filesystem::is_directory(path)) return read_suite_record(path);
  const std::vector<SuiteRecord> records = list_suite_records(path, notify);
  if (!records.empty()) return records.back();
  throw Error(Place{path.string()}, "there is no suite's record here",
              {"`assay eval` leaves one for several corpora, or with --per-label"});
}

ExitStatus run_reproduce(const ReproduceFlags& flags, Invocation& invocation) {
  const SuiteRecord record = record_at(flags.record, invocation.context.notify);
  std::vector<std::string> words = record.command;
  if (words.size() < 2 || words[1] != "eval")
    throw Error(Place{record.file.string()}, "it has no `assay eval` command to run");
  words.insert(words.end(), {"--against", record.file, "--out", flags.out});
  if (!flags.max_cost.empty()) words.insert(words.end(), {"--max-cost", flags.max_cost});
  if (flags.dry_run) words.emplace_back("--dry-run");
  if (flags.no_cache) words.emplace_back("--no-cache");
  std::vector<std::string> shown(words.size());
  std::ranges::transform(words, shown.begin(), shell_word);
  invocation.console.tell(join(shown, " "));
  return invocation.run_words(words);
}

}  // namespace

Command reproduce_command() {
  const auto flags = std::make_shared<ReproduceFlags>();
  return {
      .name = "reproduce",
      .summary = "Run a suite again from its record, and say what differs",
      .example = "assay reproduce results",
      .parameters = {required("record", path_value(flags->record, "RECORD|DIR"),
                              "A suite's record, or a folder for its newest"),
                     setting("--out", path_value(flags->out, "DIR"),
                             "Where runs go (default results)"),
                     option("--no-cache", switch_value(flags->no_cache),
                            "Ask afresh, whatever the cache holds"),
                     option("--max-cost", text_value(flags->max_cost, "X"),
                            "Stop before spending more dollars"),
                     option("--dry-run", switch_value(flags->dry_run),
                            "Show the command and its cost; send nothing")},
      .run = [flags](Invocation& invocation) { return run_reproduce(*flags, invocation); },
  };
}

}  // namespace assay::cli
