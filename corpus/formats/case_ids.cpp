#include "corpus/formats/case_ids.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "support/hash.h"
#include "support/io/byte_source.h"

namespace assay {
namespace {

constexpr std::size_t id_digits = 16;

std::string text_hash(const Case& item, const Limits& limits) {
  Sha256 hash;
  if (item.file.empty()) {
    hash.add(item.text);
  } else {
    stream_text(item.file, limits, TextKind::log, [&](std::string_view piece) { hash.add(piece); });
  }
  return hash.finish().substr(0, id_digits);
}

// The label decides last, and scrambled by the text, so that the counter says nothing about it.
bool comes_before(const Case* a, const Case* b) {
  const auto facts = [](const Case* item) {
    return std::tie(item->split, item->group, item->time, item->slices, item->features);
  };
  const auto rest = [](const Case* item) {
    return std::tuple(stable_hash(item->label, stable_hash(item->id)),
                      std::tie(item->evidence, item->note, item->must_pass, item->file));
  };
  return facts(a) != facts(b) ? facts(a) < facts(b) : rest(a) < rest(b);
}

}  // namespace

void assign_missing_ids(std::span<Case> cases, const Limits& limits) {
  std::vector<std::pair<std::uint64_t, Case*>> hashed;
  std::unordered_set<std::string_view> given;
  if (std::ranges::none_of(cases, &std::string::empty, &Case::id)) return;
  for (Case& item : cases) {
    if (item.id.empty()) {
      item.id = text_hash(item, limits);
      hashed.emplace_back(stable_hash(item.id), &item);
    } else {
      given.insert(item.id);
    }
  }
  std::ranges::sort(hashed, [](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return a.second->id != b.second->id ? a.second->id < b.second->id
                                        : comes_before(a.second, b.second);
  });
  std::string hash;
  std::size_t count = 0;
  for (std::size_t at = 0; at < hashed.size(); ++at) {
    const auto [rank, item] = hashed[at];
    // Most texts are alone. Visiting their cases in this order would miss the cache each time.
    const bool alone = (at == 0 || hashed[at - 1].first != rank) &&
                       (at + 1 == hashed.size() || hashed[at + 1].first != rank);
    if (alone && given.empty()) continue;
    if (item->id != hash) count = 0;
    hash = item->id;
    do {
      if (++count > 1) item->id = hash + "-" + std::to_string(count);
    } while (given.contains(item->id));
  }
}

}  // namespace assay
