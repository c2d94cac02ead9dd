#include "cli/cache/prune.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "support/limits.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

// An entry's share of its file is an estimate, so the size is measured again after a pass.
constexpr int most_prune_passes = 4;

void check_criteria(const PruneOptions& options) {
  const bool bounded = options.older_than_seconds || options.max_bytes;
  if (options.all && bounded) {
    throw Error("--all cannot go with --older-than or --max-size", {"leave one of them out"});
  }
  if (options.all || bounded || !options.parts.empty() || !options.models.empty()) return;
  throw Error("say what to prune",
              {"give --older-than 30d, --max-size 2GiB, --part PART, --model NAME or --all",
               "--dry-run shows what would go"});
}

// "ollama:llama3.2:3b" is also "llama3.2:3b", and "OWNER/NAME@REVISION" is also "NAME".
bool is_of_model(const CacheLot& lot, const std::string& model) {
  if (lot.part > CachePart::models) return false;
  const std::string wanted = ascii_lower(model);
  const std::string name = ascii_lower(lot.name);
  const std::string unrevised = name.substr(0, name.find('@'));
  const auto without_kind = [](const std::string& text) {
    const std::string kind = text.substr(0, text.find(':'));
    constexpr std::array kinds{"ollama", "claude", "openai",    "knn",
                               "hybrid", "linear", "zero-shot", "hf"};
    const bool has_kind = std::ranges::count(kinds, kind) > 0;
    return has_kind ? text.substr(text.find(':') + 1) : text;
  };
  // A reply from before stores recorded owners has the bare name that its server gave.
  return !name.empty() &&
         (wanted == name || wanted == unrevised || wanted == without_kind(name) ||
          without_kind(wanted) == name || wanted == unrevised.substr(unrevised.rfind('/') + 1));
}

bool is_chosen(const CacheLot& lot, const PruneOptions& options) {
  return (options.parts.empty() || std::ranges::count(options.parts, lot.part) > 0) &&
         (options.models.empty() || std::ranges::any_of(options.models, [&](const auto& model) {
            return is_of_model(lot, model);
          }));
}

void note_absent_models(const CacheContents& contents, const PruneOptions& options,
                        const Notify& notify) {
  std::vector<std::string> names;
  for (const CacheShare& share : shares_of(contents.lots)) {
    if (share.part <= CachePart::models && !share.name.empty()) names.push_back(share.name);
  }
  for (const std::string& model : options.models) {
    const auto is_its = [&](const CacheLot& lot) { return is_of_model(lot, model); };
    if (std::ranges::any_of(contents.lots, is_its)) continue;
    notify(fmt::format("the cache holds nothing of \"{}\"; {}", model, suggest(model, names)));
  }
}

std::vector<CacheLot> lots_to_remove(const CacheContents& contents, const PruneOptions& options,
                                     std::map<Path, std::string>& kept) {
  std::size_t left = 0;
  for (const CacheLot& lot : contents.lots) left += is_chosen(lot, options) ? lot.bytes : 0;
  std::vector<CacheLot> doomed;
  for (const CacheLot& lot : contents.lots) {
    const auto age = static_cast<double>(contents.now - lot.mark.time);
    const bool goes = (!options.older_than_seconds && !options.max_bytes) ||
                      (options.older_than_seconds && age >= *options.older_than_seconds) ||
                      (options.max_bytes && left > *options.max_bytes);
    if (!goes || !is_chosen(lot, options)) continue;
    const CacheHolding& holding = contents.files.holdings[lot.holding];
    if (!holding.kept_because.empty()) kept[holding.path] = holding.kept_because;
    if (lot.part == CachePart::batches && options.parts.empty()) {
      kept[holding.path] = "this batch is paid for and not yet collected; --part batches drops it";
    }
    if (kept.contains(holding.path)) continue;
    doomed.push_back(lot);
    left -= lot.bytes;
  }
  return doomed;
}

// False if another process is downloading or opening a model.
bool remove_holding(const CacheHolding& holding, const Path& cache) {
  std::vector<Descriptor> locks;
  if (holding.part == CachePart::models) {
    for (const Path& folder : {cache / "models", holding.path}) {
      std::optional<Descriptor> lock = try_lock(folder);
      if (!lock) return false;
      locks.push_back(std::move(*lock));
    }
  }
  for (const Path& file : holding.files) {
    if (::unlink(file.c_str()) != 0 && errno != ENOENT) throw file_error(file, "remove it", errno);
  }
  // Emptied folders go too, but not a part's own, nor one into which a run may put a batch's note.
  if (holding.part == CachePart::batches) return true;
  for (const Path& file : holding.files) {
    Path inside = file.lexically_relative(cache).parent_path();
    while (inside.has_parent_path() && *inside.begin() != "batches" &&
           ::rmdir((cache / inside).c_str()) == 0) {
      inside = inside.parent_path();
    }
  }
  return true;
}

// Returns those that are gone.
std::vector<CacheLot> remove_lots(const CacheContents& contents, std::vector<CacheLot> doomed,
                                  Pruned& pruned) {
  std::map<std::size_t, std::map<std::string, StoreMark>> marks;
  for (const CacheLot& lot : doomed) marks[lot.holding][lot.owner.value_or("")] = lot.mark;
  // Plain files first: on a full disk, they make the room that a store needs to shrink.
  for (const bool stores : {false, true}) {
    for (const auto& [at, its_marks] : marks) {
      const CacheHolding& holding = contents.files.holdings[at];
      if (holding.is_store != stores) continue;
      try {
        if (stores) {
          prune_store(holding.path, owner_key_of(holding.part), its_marks);
        } else if (!remove_holding(holding, contents.folder)) {
          pruned.kept[holding.path] = "another assay is downloading or opening a model";
        }
      } catch (const Error& fault) {
        pruned.faults.push_back(fault);
        pruned.kept[holding.path] = "it could not be pruned";
      }
    }
  }
  std::erase_if(doomed, [&](const CacheLot& lot) {
    return pruned.kept.contains(contents.files.holdings[lot.holding].path);
  });
  return doomed;
}

// A prune that was killed, or a run that was, leaves a store with free pages or a long log.
void shrink_slack_stores(const CacheContents& contents, const PruneOptions& options,
                         Pruned& pruned) {
  std::vector<std::size_t> used(contents.files.holdings.size());
  for (const CacheLot& lot : contents.lots) used[lot.holding] += lot.bytes;
  for (std::size_t at = 0; at < used.size(); ++at) {
    const CacheHolding& holding = contents.files.holdings[at];
    const bool named = options.parts.empty() || std::ranges::count(options.parts, holding.part) > 0;
    const bool slack = holding.bytes > used[at] + used[at] / 10 + mebibyte / 16;
    if (!holding.is_store || !named || !slack || pruned.kept.contains(holding.path)) continue;
    try {
      prune_store(holding.path, "", {});
    } catch (const Error& fault) {
      pruned.faults.push_back(fault);
    }
  }
}

}  // namespace

Pruned prune_cache(const Path& folder, const PruneOptions& options, const Notify& notify) {
  check_criteria(options);
  CacheContents contents = read_cache_contents(folder);
  note_absent_models(contents, options, notify);
  Pruned pruned{.folder = folder,
                .now = contents.now,
                .dry_run = options.dry_run,
                .bytes_before = bytes_on_disk(contents.files)};
  std::vector<CacheLot> doomed = lots_to_remove(contents, options, pruned.kept);
  if (options.dry_run) {
    pruned.removed = shares_of(doomed);
    pruned.bytes_after = pruned.bytes_before;
    for (const CacheLot& lot : doomed)
      pruned.bytes_after -= std::min(lot.bytes, pruned.bytes_after);
    return pruned;
  }
  std::vector<CacheLot> removed;
  for (int pass = 0; pass < most_prune_passes && !doomed.empty(); ++pass) {
    std::ranges::move(remove_lots(contents, std::exchange(doomed, {}), pruned),
                      std::back_inserter(removed));
    contents = read_cache_contents(folder);
    if (options.max_bytes) doomed = lots_to_remove(contents, options, pruned.kept);
  }
  shrink_slack_stores(contents, options, pruned);
  pruned.removed = shares_of(removed);
  pruned.bytes_after = bytes_on_disk(find_cache_files(folder));
  return pruned;
}

}  // namespace assay::cli
