#include "classifiers/embedders/lexical_views.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "corpus/logs/normalise.h"
#include "corpus/logs/signal.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr float failure_share = 0.7F;
constexpr std::size_t short_text_bytes = 200;

// All of a log that names no failure.
std::string masked_failures(std::string_view log) {
  std::string failures;
  for (const std::string_view line : split(log, '\n')) {
    if (is_specific(signal_of(line))) failures.append(line).push_back('\n');
  }
  return normalise_log(failures.empty() ? log : failures);
}

// In a sentence, common words such as "not" and "why" carry much of the meaning. In a long text,
// they drown it.
double rarity_power(std::span<const std::string_view> texts) {
  const std::size_t short_texts = std::ranges::count_if(
      texts, [](std::string_view text) { return text.size() <= short_text_bytes; });
  return 2 * short_texts > texts.size() ? 0.5 : 1;
}

}  // namespace

LexicalViews::LexicalViews(std::span<const std::string_view> training_texts, Genre genre,
                           std::size_t threads)
    : threads_(threads) {
  if (genre == Genre::prose) {
    const LexicalOptions options{.rarity_power = rarity_power(training_texts), .threads = threads};
    views_.push_back({.embedder = LexicalEmbedder(training_texts, options)});
    return;
  }
  // How often a log repeats a line says little about why it failed.
  LexicalOptions options{.counts_repeats = false, .threads = threads};
  options.max_terms /= 2;
  options.max_entries /= 2;
  const auto add_view = [&](decltype(View::read) read, float share) {
    std::vector<std::string> seen(training_texts.size());
    parallel_for(seen.size(), threads,
                 [&](std::size_t at) { seen[at] = read(training_texts[at]); });
    const std::vector<std::string_view> texts(seen.begin(), seen.end());
    views_.push_back({read, share, LexicalEmbedder(texts, options)});
  };
  add_view(masked_failures, failure_share);
  add_view(normalise_log, 1 - failure_share);
}

LexicalViews::LexicalViews(std::vector<TermVocabulary> vocabularies, std::size_t threads)
    : threads_(threads) {
  for (TermVocabulary& one : vocabularies)
    views_.push_back({.embedder = LexicalEmbedder(std::move(one))});
  if (views_.size() == 1) return;
  views_.at(0).read = masked_failures;
  views_.at(0).share = failure_share;
  views_.at(1).read = normalise_log;
  views_.at(1).share = 1 - failure_share;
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
    for (const auto& [read, share, embedder] : views_) {
      const SparseVector part = embedder.embed(read != nullptr ? read(texts[at]) : texts[at]);
      const float scale = std::sqrt(share);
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
