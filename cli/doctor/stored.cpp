#include "cli/doctor/stored.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "classifiers/embedders/hub.h"
#include "cli/cache/cache_contents.h"
#include "corpus/tools/fetched.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

Observation about_holding(const char* area, const std::string& name, const CacheHolding& holding) {
  return {.area = area, .name = name, .path = holding.path.string(), .bytes = holding.bytes};
}

Observation observe_model(const CacheHolding& model) {
  Observation seen = about_holding("models", model.name, model);
  const std::string mend =
      fmt::format("`assay eval -c knn:{}` downloads what it needs", model.name);
  try {
    const HubCopy copy = inspect_hub_copy(model.path);
    if (!copy.damaged.empty()) throw Error("damaged or gone: " + join_some(copy.damaged), {mend});
    seen.detail = fmt::format("{}; {}", copy.has_weights ? "whole" : "its download is unfinished",
                              describe_size(model.bytes));
    if (!copy.has_weights) {
      seen.health = Health::limited;
      seen.mends = {mend};
    }
  } catch (const Error& fault) {
    seen.fail(fault);
  }
  return seen;
}

Observation observe_corpus(const CacheHolding& corpus) {
  Observation seen = about_holding("corpora", corpus.name, corpus);
  try {
    const std::optional<FetchReceipt> receipt = read_receipt(corpus.path);
    if (!receipt) {
      throw Error("its receipt is damaged",
                  {fmt::format("`assay corpus fetch {} --force` replaces it", corpus.name)});
    }
    check_fetched_cases(corpus.path, *receipt);
    seen.detail =
        fmt::format("whole; {}; {}", counted(receipt->cases, "case"), describe_size(corpus.bytes));
  } catch (const Error& fault) {
    seen.fail(fault);
  }
  return seen;
}

Observation observe_folder(const Path& folder, const CacheFiles& files) {
  Observation seen{
      .area = "cache", .name = "folder", .path = folder.string(), .bytes = bytes_on_disk(files)};
  std::error_code absent;
  const Path whole = std::filesystem::absolute(folder);
  Path nearest = whole;
  while (!exists(nearest, absent) && nearest.has_relative_path()) nearest = nearest.parent_path();
  const bool writable =
      is_directory(nearest, absent) && ::access(nearest.c_str(), W_OK | X_OK) == 0;
  seen.detail = fmt::format("{}; {}; {}", folder.string(),
                            nearest == whole ? describe_size(bytes_on_disk(files)) : "not made yet",
                            writable ? "writable" : "not writable");
  if (!writable) {
    seen.health = Health::limited;
    seen.mends = {"runs store nothing there; set ASSAY_CACHE_DIR to a folder that you may write"};
  }
  return seen;
}

// Counting entries means reading the whole file, which is left to `assay cache`.
void add_to_part(const CacheHolding& holding, Observation& part) {
  part.bytes = part.bytes.value_or(0) + holding.bytes;
  if (!holding.is_store) return;
  std::string start(15, '\0');
  std::ifstream file(holding.path, std::ios::binary);
  file.read(start.data(), static_cast<std::streamsize>(start.size()));
  if (file.gcount() > 0 && start != "SQLite format 3") {
    part.health = Health::limited;
    part.mends.push_back(fmt::format("{} is damaged; the next run sets it aside and starts afresh",
                                     holding.path.string()));
  } else if (::access(holding.path.c_str(), R_OK | W_OK) != 0) {
    part.health = Health::limited;
    part.mends.push_back(
        fmt::format("{} is not writable; check its permissions", holding.path.string()));
  }
}

std::optional<Observation> observe_part(CachePart part, const CacheFiles& files) {
  Observation seen{.area = "cache", .name = name_of(part)};
  for (const CacheHolding& holding : files.holdings) {
    if (holding.part == part) add_to_part(holding, seen);
  }
  if (!seen.bytes) return std::nullopt;
  seen.detail = describe_size(*seen.bytes);
  if (part == CachePart::batches) seen.mends = {"the command that submitted a batch collects it"};
  if (part == CachePart::leftovers)
    seen.mends = {"`assay cache prune --part leftovers` removes them"};
  return seen;
}

}  // namespace

std::vector<Observation> observe_cache(const Path& folder) {
  const CacheFiles files = find_cache_files(folder);
  std::vector<Observation> seen;
  const auto add_each = [&](CachePart part, Observation (*observe)(const CacheHolding&),
                            const char* none, const char* mend) {
    for (const CacheHolding& holding : files.holdings) {
      if (holding.part == part) seen.push_back(observe(holding));
    }
    if (std::ranges::count(files.holdings, part, &CacheHolding::part) > 0) return;
    seen.push_back({name_of(part), "none", Health::absent, none, {mend}});
  };
  add_each(CachePart::models, observe_model, "no embedding model has been downloaded",
           "`assay eval -c knn` downloads the default one; knn:lexical needs none");
  add_each(CachePart::corpora, observe_corpus, "no public corpus has been fetched",
           "`assay corpus list` names those that `assay corpus fetch` can get");
  seen.push_back(observe_folder(folder, files));
  for (std::size_t part = 0; part < cache_part_names.size(); ++part) {
    if (auto found = observe_part(static_cast<CachePart>(part), files)) seen.push_back(*found);
  }
  return seen;
}

}  // namespace assay::cli
