#include "classifiers/embedders/lexical_views.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t short_text_bytes = 200;

// In a sentence, common words such as "not" and "why" carry much of the meaning. In a long text,
// they drown it.
double rarity_power(std::span<const std::string_view> texts) {
  const std::size_t short_texts = std::ranges::count_if(
      texts, [](std::string_view text) { return text.size() <= short_text_bytes; });
  return 2 * short_texts > texts.size() ? 0.5 : 1;
}

}  // namespace

LexicalViews::LexicalViews(std::span<const std::string_view> training_texts, const TextViews& views,
                           std::size_t threads)
    : threads_(threads) {
  LexicalOptions options{.counts_repeats = views.repeats_count, .threads = threads};
  options.max_terms /= views.wordings.size();
  options.max_entries /= views.wordings.size();
  for (const TextViews::Wording& wording : views.wordings) {
    std::vector<std::string> seen(wording.of == nullptr ? 0 : training_texts.size());
    std::vector<std::string_view> texts(training_texts.begin(), training_texts.end());
    parallel_for(seen.size(), threads,
                 [&](std::size_t at) { texts[at] = seen[at] = wording.of(training_texts[at]); });
    options.rarity_power = wording.of == nullptr ? rarity_power(texts) : 1;
    views_.push_back({wording, LexicalEmbedder(texts, options)});
  }
}

LexicalViews::LexicalViews(std::vector<TermVocabulary> vocabularies, const TextViews& views,
                           std::size_t threads)
    : threads_(threads) {
  for (TermVocabulary& one : vocabularies)
    views_.push_back({views.wordings.at(views_.size()), LexicalEmbedder(std::move(one))});
}

std::vector<TermVocabulary> LexicalViews::vocabularies() const {
  std::vector<TermVocabulary> all;
  all.reserve(views_.size());
  for (const View& view : views_) all.push_back(view.embedder.vocabulary());
  return all;
}

SparseRows LexicalViews::embed(std::span<const std::string_view> texts) const {
  SparseRows vectors{.columns = terms(), .rows = std::vector<SparseVector>(texts.size())};
  parallel_for(texts.size(), threads_, [&](std::size_t at) {
    SparseVector& joined = vectors.rows[at];
    std::uint32_t offset = 0;
    for (const auto& [wording, embedder] : views_) {
      const SparseVector part =
          embedder.embed(wording.of != nullptr ? wording.of(texts[at]) : texts[at]);
      const float scale = std::sqrt(wording.share);
      joined.reserve(joined.size() + part.size());
      for (const auto [column, value] : part) joined.push_back({offset + column, scale * value});
      offset += embedder.terms();
    }
  });
  return vectors;
}

std::size_t LexicalViews::terms() const {
  std::size_t sum = 0;
  for (const View& view : views_) sum += view.embedder.terms();
  return sum;
}

}  // namespace assay
