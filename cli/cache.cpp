#include <algorithm>
#include <map>
#include <memory>

#include "cli/cache/cache_report.h"
#include "cli/commands.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

// A bare number is refused, and so is "m": a wrong guess at the unit would remove too much.
Value age_value(std::optional<double>& seconds) {
  return {"AGE", [&seconds](const std::string& text) {
            const std::map<std::string, double> units{
                {"s", 1},        {"min", 60},       {"h", 3600},       {"hour", 3600},
                {"hours", 3600}, {"d", 86'400},     {"day", 86'400},   {"days", 86'400},
                {"w", 604'800},  {"week", 604'800}, {"weeks", 604'800}};
            const std::size_t digits =
                std::min(text.find_first_not_of("0123456789. "), text.size());
            const std::optional<double> number = parse_number(text.substr(0, digits));
            const auto unit = units.find(ascii_lower(text.substr(digits)));
            if (!number || unit == units.end()) {
              throw Error("takes an age such as 90min, 12h, 30d or 8w, not \"" + text + "\"");
            }
            seconds = *number * unit->second;
          }};
}

Value parts_value(std::vector<CachePart>& parts) {
  const auto take = [&parts](const std::string& text) {
    for (const std::string_view name : split(text, ',')) {
      parts.push_back(static_cast<CachePart>(index_among(
          std::string(trim(name)), {cache_part_names.begin(), cache_part_names.end()})));
    }
  };
  return {.placeholder = "PART", .take = take, .repeatable = true};
}

Value bound_value(std::optional<std::size_t>& bytes) {
  return {"SIZE", [&bytes](const std::string& text) {
            bytes = 0;
            if (text != "0") size_value(*bytes).take(text);
          }};
}

ExitStatus run_prune(const PruneOptions& options, Invocation& invocation) {
  const Context& context = invocation.context;
  const Pruned pruned = prune_cache(context.cache_folder, options, context.notify);
  invocation.console.show(pruned);
  for (const Error& fault : pruned.faults) invocation.console.error(fault);
  return pruned.faults.empty() ? ExitStatus::ok : ExitStatus::failed;
}

}  // namespace

Command cache_show_command() {
  return {
      .name = "cache show",
      .summary = "What the cache holds; `assay cache` alone does the same",
      .example = "assay cache show",
      .run =
          [](Invocation& invocation) {
            invocation.console.show(read_cache_contents(invocation.context.cache_folder));
            return ExitStatus::ok;
          },
      .reads_config = false,
      .is_default = true,
  };
}

Command cache_prune_command() {
  const auto options = std::make_shared<PruneOptions>();
  return {
      .name = "cache prune",
      .summary = "Remove from the cache, and give the space back",
      .example = "assay cache prune --older-than 30d --dry-run",
      .parameters =
          {option("--older-than", age_value(options->older_than_seconds),
                  "What was stored longer ago than 12h, 30d, 8w, ..."),
           option("--max-size", bound_value(options->max_bytes),
                  "The oldest, until the rest fits in 500MiB, 2GiB, ..."),
           option("--part", parts_value(options->parts),
                  "Only replies, embeddings, models, corpora, datasets, github, batches, digests "
                  "or leftovers"),
           option("--model", texts_value(options->models, "NAME"),
                  "Only this model's replies, embeddings and files"),
           option("--all", switch_value(options->all),
                  "Everything but the notes of pending batches"),
           option("--dry-run", switch_value(options->dry_run), "Only say what would go")},
      .run = [options](Invocation& invocation) { return run_prune(*options, invocation); },
      .reads_config = false,
  };
}

}  // namespace assay::cli
