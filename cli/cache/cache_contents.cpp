#include "cli/cache/cache_contents.h"

#include <algorithm>
#include <ctime>
#include <map>

#include "corpus/tools/fetched.h"

namespace assay::cli {
namespace {

// People correct labels in place, and a fetch would not bring that back.
std::string reason_to_keep_corpus(const Path& folder) {
  try {
    const std::optional<FetchReceipt> receipt = read_receipt(folder);
    if (!receipt) return "its receipt is damaged, so it may have been edited";
    if (exists(folder / fetched_cases_file)) check_fetched_cases(folder, *receipt);
    return "";
  } catch (const Error&) {
    return "it has changed since it was fetched, or a later release of assay fetched it";
  }
}

void add_lots(std::size_t at, CacheHolding& holding, std::vector<CacheLot>& lots) {
  CacheLot whole{at, holding.part, holding.name, std::nullopt, {holding.time}, 1, holding.bytes};
  if (holding.part == CachePart::corpora)
    holding.kept_because = reason_to_keep_corpus(holding.path);
  if (holding.is_store) {
    const StoreSurvey survey = survey_store(holding.path, owner_key_of(holding.part));
    for (const StoreLot& lot : survey.lots) {
      lots.push_back({at, holding.part, holding.name.empty() ? lot.owner : holding.name, lot.owner,
                      lot.last, lot.entries, lot.bytes});
    }
    if (survey.fault.empty()) return;
    holding.is_store = false;
    whole.name = survey.damaged ? "(damaged)" : "(unreadable)";
    whole.entries = 0;
    if (!survey.damaged) holding.kept_because = survey.fault;
  }
  lots.push_back(whole);
}

}  // namespace

CacheContents read_cache_contents(const Path& folder) {
  CacheContents contents{folder, std::time(nullptr), find_cache_files(folder)};
  for (std::size_t at = 0; at < contents.files.holdings.size(); ++at) {
    add_lots(at, contents.files.holdings[at], contents.lots);
  }
  std::ranges::stable_sort(contents.lots, {}, &CacheLot::mark);
  return contents;
}

std::vector<CacheShare> shares_of(std::span<const CacheLot> lots) {
  std::map<std::pair<CachePart, std::string>, CacheShare> by_name;
  for (const CacheLot& lot : lots) {
    const CacheShare first{lot.part, lot.name, 0, 0, lot.mark.time, lot.mark.time};
    CacheShare& share = by_name.try_emplace({lot.part, lot.name}, first).first->second;
    share.entries += lot.entries;
    share.bytes += lot.bytes;
    share.oldest = std::min(share.oldest, lot.mark.time);
    share.newest = std::max(share.newest, lot.mark.time);
  }
  std::vector<CacheShare> shares;
  shares.reserve(by_name.size());
  for (auto& named : by_name) shares.push_back(std::move(named.second));
  return shares;
}

std::size_t bytes_on_disk(const CacheFiles& files) {
  std::size_t bytes = 0;
  for (const CacheHolding& holding : files.holdings) bytes += holding.bytes;
  return bytes;
}

}  // namespace assay::cli
