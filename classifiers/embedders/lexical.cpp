#include "classifiers/embedders/lexical.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t texts_a_batch = 256;

void keep_commonest(std::vector<TermCount>& terms, std::size_t count) {
  std::ranges::sort(terms, [](const TermCount& a, const TermCount& b) {
    return a.count != b.count ? a.count > b.count : a.term < b.term;
  });
  terms.resize(std::min(terms.size(), count));
}

// The commonest terms first, each with the number of texts that hold it.
std::vector<TermCount> find_vocabulary(std::span<const std::string_view> texts,
                                       const LexicalOptions& options) {
  TermTable frequencies;
  for (std::size_t start = 0; start < texts.size(); start += texts_a_batch) {
    std::vector<std::vector<TermCount>> batch(std::min(texts_a_batch, texts.size() - start));
    parallel_for(batch.size(), options.threads,
                 [&](std::size_t index) { batch[index] = count_terms(texts[start + index]); });
    for (const std::vector<TermCount>& terms : batch) {
      for (const TermCount& found : terms) ++frequencies[found.term];
    }
    // Forgetting the rarest terms bounds the memory.
    if (frequencies.size() > 8 * options.max_terms) {
      std::vector<TermCount> kept = frequencies.entries();
      keep_commonest(kept, 2 * options.max_terms);
      frequencies = TermTable(kept.size());
      for (const auto [term, count] : kept) frequencies[term] = count;
    }
  }
  std::vector<TermCount> vocabulary = frequencies.entries();
  keep_commonest(vocabulary, options.max_terms);
  return vocabulary;
}

float rarity(std::size_t holders, std::size_t texts, double power) {
  const double odds = static_cast<double>(1 + texts) / static_cast<double>(1 + holders);
  return static_cast<float>(std::pow(1 + std::log(odds), power));
}

TermVocabulary learn_vocabulary(std::span<const std::string_view> texts,
                                const LexicalOptions& options) {
  TermVocabulary vocabulary{
      .unknown_rarity = rarity(1, texts.size() + 1, options.rarity_power),
      .max_terms_a_text = std::max<std::size_t>(options.max_entries / (texts.size() + 1), 128),
      .counts_repeats = options.counts_repeats};
  for (const auto [term, holders] : find_vocabulary(texts, options)) {
    vocabulary.terms.push_back(term);
    vocabulary.rarities.push_back(rarity(holders, texts.size(), options.rarity_power));
  }
  return vocabulary;
}

}  // namespace

LexicalEmbedder::LexicalEmbedder(std::span<const std::string_view> training_texts,
                                 const LexicalOptions& options)
    : LexicalEmbedder(learn_vocabulary(training_texts, options)) {}

LexicalEmbedder::LexicalEmbedder(TermVocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)), columns_(terms()) {
  for (std::uint32_t column = 0; column < terms(); ++column) {
    columns_[vocabulary_.terms[column]] = column;
  }
}

SparseVector LexicalEmbedder::embed(std::string_view text) const {
  struct TermKind {
    SparseVector known;
    double squared_length = 0;
  };
  std::array<TermKind, 2> kinds;
  for (const auto [term, count] : count_terms(text)) {
    const std::uint32_t* column = columns_.find(term);
    const float frequency =
        vocabulary_.counts_repeats && count > 1 ? 1 + std::log(static_cast<float>(count)) : 1;
    const float weight = frequency * (column != nullptr ? vocabulary_.rarities[*column]
                                                        : vocabulary_.unknown_rarity);
    TermKind& kind = kinds[is_word_term(term) ? 0 : 1];
    kind.squared_length += weight * weight;
    if (column != nullptr) kind.known.push_back({*column, weight});
  }
  const double filled_kinds = kinds[1].squared_length > 0 ? 2 : 1;
  SparseVector vector;
  vector.reserve(kinds[0].known.size() + kinds[1].known.size());
  for (const TermKind& kind : kinds) {
    const auto length = static_cast<float>(std::sqrt(filled_kinds * kind.squared_length));
    for (const auto [column, weight] : kind.known) vector.push_back({column, weight / length});
  }
  std::ranges::sort(vector, [](SparseEntry a, SparseEntry b) { return a.column < b.column; });
  keep_largest(vector, vocabulary_.max_terms_a_text);
  return vector;
}

}  // namespace assay
