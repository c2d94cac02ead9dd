#include "flaky/clusters/likeness.h"

#include <algorithm>
#include <utility>

#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr double least_head_similarity = 0.5;  // However many frames two failures share.

TokenSet head_tokens(const FailureFingerprint& print, std::uint64_t seed) {
  std::vector<std::uint64_t> tokens;
  std::uint64_t previous = seed;
  for (const std::string& word : print.words) {
    tokens.push_back(stable_hash(word, previous));
    previous = stable_hash(word, seed);
  }
  tokens.push_back(previous);
  return token_set(std::move(tokens));
}

TokenSet telling_tokens(const FailureFingerprint& print) {
  if (print.telling.empty()) return {0};  // So that two heads with none are alike.
  std::vector<std::uint64_t> tokens;
  for (const std::string& word : print.telling) tokens.push_back(stable_hash(word));
  return token_set(std::move(tokens));
}

// A token weighs double by having a twin.
TokenSet all_tokens(const FailureFingerprint& print, const TokenSet& head, std::uint64_t seed,
                    bool uniform) {
  constexpr std::uint64_t place_weight = 4;
  std::vector<std::uint64_t> tokens = head;
  if (!uniform) {
    for (const std::uint64_t token : head) tokens.push_back(mix(token));
  }
  if (!print.place.empty()) {
    for (std::uint64_t copy = 0; copy < place_weight; ++copy) tokens.push_back(mix(seed + copy));
  }
  for (const std::string& caller : print.callers) tokens.push_back(stable_hash(caller, seed));
  return token_set(std::move(tokens));
}

}  // namespace

ErrorWording wording_of(const FailureFingerprint& print, std::string family,
                        const ClusterSettings& settings) {
  // The family seeds every hash, so that MinHash does not even offer other families.
  const std::uint64_t seed = stable_hash(family);
  ErrorWording wording{.family = std::move(family),
                       .text = join(print.words, " "),
                       .head = head_tokens(print, seed),
                       .telling = telling_tokens(print)};
  wording.all = all_tokens(print, wording.head, seed, settings.uniform);
  return wording;
}

bool are_alike(const ErrorWording& a, const ErrorWording& b, const ClusterSettings& settings) {
  // Neither shared frames nor an assertion's stock phrases make two errors one.
  return jaccard(a.all, b.all) >= settings.similarity &&
         jaccard(a.head, b.head) >= std::min(least_head_similarity, settings.similarity) &&
         jaccard(a.telling, b.telling) >= settings.similarity && a.family == b.family;
}

}  // namespace assay::flaky
