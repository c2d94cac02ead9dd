#include "corpus/tools/likeness.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "corpus/tools/boilerplate.h"
#include "corpus/tools/wording.h"
#include "support/disjoint_sets.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

// One changed word in each of two texts changes up to this many words and pairs.
constexpr double tokens_of_two_edits = 12;

HashedText hashed_text(std::string_view text, bool is_log) {
  HashedText hashed;
  const std::string form = comparable_form(text, is_log);
  for (const std::string_view line : split(form, '\n')) {
    const std::size_t before = hashed.words.size();
    for_each_word(line, [&](std::string_view word) { hashed.words.push_back(stable_hash(word)); });
    if (hashed.words.size() > before) hashed.line_ends.push_back(hashed.words.size());
  }
  // Punctuation alone is still a text.
  if (hashed.words.empty()) hashed.words.push_back(stable_hash(form));
  return hashed;
}

TokenSet words_and_pairs(const std::vector<std::uint64_t>& words) {
  std::vector<std::uint64_t> tokens = words;
  tokens.reserve(2 * words.size());
  for (std::size_t at = 1; at < words.size(); ++at)
    tokens.push_back(mix(words[at - 1]) ^ words[at]);
  return token_set(std::move(tokens));
}

std::uint64_t hash_of(const TokenSet& tokens) {
  std::uint64_t hash = 0;
  for (const std::uint64_t token : tokens) hash = mix(hash ^ token);
  return hash;
}

// For each kind, its first case on the lowest side.
std::vector<std::size_t> lowest_of_each(const std::vector<std::size_t>& kinds,
                                        std::span<const std::uint8_t> sides) {
  std::vector<std::size_t> lowest = kinds;
  for (std::size_t at = 0; at < kinds.size(); ++at) {
    if (sides[at] < sides[lowest[kinds[at]]]) lowest[kinds[at]] = at;
  }
  return lowest;
}

}  // namespace

Likeness::Likeness(Cases cases, double threshold)
    : cases_(std::move(cases)),
      threshold_(threshold),
      are_logs_(look_like_logs(cases_)),
      same_text_(cases_.size()),
      same_words_(cases_.size()),
      whole_(cases_.size()),
      own_(cases_.size()),
      bare_(cases_.size()) {
  std::vector<HashedText> texts(cases_.size());
  std::unordered_map<std::uint64_t, std::size_t> first_of_text(cases_.size());
  std::unordered_map<std::uint64_t, std::size_t> first_of_words(cases_.size());
  const auto for_each_case = [&](const auto& work) {
    constexpr std::size_t cases_a_step = 16;
    parallel_for(cases_.size() / cases_a_step + 1, 0, [&](std::size_t step) {
      const std::size_t end = std::min(cases_.size(), (step + 1) * cases_a_step);
      for (std::size_t at = step * cases_a_step; at < end; ++at) work(at);
    });
  };
  std::vector<std::optional<std::uint64_t>> plain_hashes(cases_.size());
  for_each_case([&](std::size_t at) {
    const std::string plain = plain_form(cases_[at]->text);
    if (plain.empty()) return;
    plain_hashes[at] = stable_hash(plain);
    texts[at] = hashed_text(cases_[at]->text, are_logs_);
    whole_[at] = words_and_pairs(texts[at].words);
  });
  for (std::size_t at = 0; at < cases_.size(); ++at) {
    same_text_[at] = same_words_[at] = at;
    if (!plain_hashes[at]) continue;
    same_text_[at] = first_of_text.try_emplace(*plain_hashes[at], at).first->second;
    if (same_text_[at] == at) {
      same_words_[at] = first_of_words.try_emplace(hash_of(whole_[at]), at).first->second;
    } else {
      same_words_[at] = same_words_[same_text_[at]];
      texts[at] = {};
      whole_[at] = {};
    }
  }
  const Boilerplate boilerplate(cases_, texts);
  for_each_case([&](std::size_t at) {
    const HashedText text = std::move(texts[at]);
    const std::vector<std::uint64_t> own = boilerplate.own_words(text);
    const bool is_all_own = own.size() == text.words.size();
    bare_[at] = static_cast<char>(!is_all_own && own.size() <= 1);
    own_[at] = is_all_own || bare_[at] != 0 ? whole_[at] : words_and_pairs(own);
  });
}

double Likeness::similarity(std::size_t a, std::size_t b) const {
  return jaccard(whole_[same_text_[a]], whole_[same_text_[b]]);
}

SimilaritySearch Likeness::search() const {
  return {.threshold = threshold_, .accept = [this](std::size_t a, std::size_t b) {
            a = same_text_[a];
            b = same_text_[b];
            if (bare_[a] == 0 && bare_[b] == 0) return similarity(a, b) >= threshold_;
            // With nothing of their own to go by, they must be all but equal.
            if (cases_[a]->label != cases_[b]->label) return false;
            const double shared = similarity(a, b);
            const auto tokens = static_cast<double>(whole_[a].size() + whole_[b].size());
            return shared >= threshold_ &&
                   tokens * (1 - shared) / (1 + shared) < tokens_of_two_edits + 0.5;
          }};
}

std::vector<std::size_t> Likeness::clusters() const {
  std::vector<std::size_t> clusters = similar_clusters(own_, search());
  DisjointSets joined(cases_.size());
  for (std::size_t at = 0; at < cases_.size(); ++at) {
    joined.join(at, clusters[at]);
    joined.join(at, same_words_[at]);
  }
  for (std::size_t at = 0; at < cases_.size(); ++at) clusters[at] = joined.first_of(at);
  return clusters;
}

std::vector<std::optional<std::size_t>> Likeness::twins_across(
    std::span<const std::uint8_t> sides) const {
  const std::vector<std::size_t> by_text = lowest_of_each(same_text_, sides);
  const std::vector<std::size_t> by_words = lowest_of_each(same_words_, sides);
  // A text is searched for once, on the lowest side that it is on.
  std::vector<std::uint8_t> side_of_text(cases_.size());
  for (std::size_t at = 0; at < cases_.size(); ++at) {
    side_of_text[at] = sides[by_text[same_text_[at]]];
  }
  const std::vector<std::optional<std::size_t>> near = similar_across(own_, side_of_text, search());
  std::vector<std::optional<std::size_t>> twins(cases_.size());
  for (std::size_t at = 0; at < cases_.size(); ++at) {
    const std::size_t text = same_text_[at];
    if (sides[by_text[text]] < sides[at]) {
      twins[at] = by_text[text];
    } else if (sides[by_words[same_words_[at]]] < sides[at]) {
      twins[at] = by_words[same_words_[at]];
    } else if (near[text]) {
      twins[at] = by_text[*near[text]];
    }
  }
  return twins;
}

}  // namespace assay
