#include "classifiers/knn/trained.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "classifiers/knn/explain.h"
#include "classifiers/knn/tagging.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t queries_a_batch = 2048;
constexpr std::size_t most_quotes = 3;

Verdict single_verdict(const Trained& trained, const Query& query, const Evidence& evidence) {
  const KnnModel& model = trained.model;
  const bool bare = lacks_features(trained.reading.scales, query);
  if (bare && !model.text_meta_model) {
    return failed_verdict("no_features", "the case has none of the features that the model reads");
  }
  Verdict verdict =
      explained_verdict(bare ? *model.text_meta_model : model.meta_model, model.training, evidence);
  verdict.floor = model.floor;
  if (bare) verdict.explanation += " It has no features, so the text alone was weighed.";
  return verdict;
}

std::vector<Verdict> single_verdicts(const Trained& trained, Embedder* embedder,
                                     std::span<const Query> queries, std::span<const Points> points,
                                     std::size_t threads) {
  std::vector<Evidence> evidence = gather_evidence(trained.model, points, threads);
  std::vector<SignMatches> signs =
      match_signs(trained.reading.signs, trained.model.training.label_names.size(),
                  texts_of(queries), trained.reading.views(), embedder, threads);
  for (std::size_t at = 0; at < signs.size(); ++at) evidence[at].signs = std::move(signs[at]);
  std::vector<Verdict> verdicts;
  verdicts.reserve(queries.size());
  for (std::size_t at = 0; at < queries.size(); ++at)
    verdicts.push_back(single_verdict(trained, queries[at], evidence[at]));
  return verdicts;
}

Verdict with_quotes(const Trained& trained, const Query& query, Verdict verdict) {
  if (verdict.error) return verdict;
  const auto is_number = [](double value) { return !std::isnan(value); };
  if (!is_number(verdict.confidence.value_or(0)) ||
      !std::ranges::all_of(verdict.probabilities, is_number, &Probabilities::value_type::second)) {
    throw Error("the model is damaged: its numbers give no probabilities",
                {"make a new one with `assay train`"});
  }
  if (trained.reading.lexical && query.text.size() > max_lexical_bytes) {
    verdict.explanation += fmt::format(" Only the first and last {} were read{}.",
                                       describe_size(max_lexical_bytes / 2),
                                       trained.is_dense() ? " for its terms" : "");
  }
  if (trained.reads_text() && trained.reading.views().quotes != nullptr) {
    for (const std::string_view line : trained.reading.views().quotes(query.text)) {
      const bool is_new = std::ranges::find(verdict.citations, line) == verdict.citations.end();
      if (is_new && verdict.citations.size() < most_quotes) verdict.citations.emplace_back(line);
    }
  } else {
    verdict.citations.clear();  // The "line" that showed a sign is the whole text.
  }
  return verdict;
}

}  // namespace

std::uint64_t fingerprint(const Trained& trained, const Query& query) {
  std::uint64_t hash = stable_hash(trim(query.text));
  if (trained.reads_text() || query.features == nullptr) return hash;
  for (const auto& [name, value] : *query.features) {
    hash = stable_hash(name, hash ^ std::bit_cast<std::uint64_t>(value));
  }
  return hash;
}

void give_verdicts(const Trained& trained, Embedder* embedder, std::span<const Query> queries,
                   const Deliver& deliver, const Context& context) {
  const std::size_t threads = std::min(context.jobs, available_cores());
  for (std::size_t start = 0; start < queries.size(); start += queries_a_batch) {
    const auto batch = queries.subspan(start, std::min(queries_a_batch, queries.size() - start));
    const std::vector<Points> points = points_of(batch, trained.reading, embedder, threads);
    const std::size_t stored = trained.model.spaces.front().dense.dimensions;
    if (points.front().dense.dimensions != stored) {
      throw Error(fmt::format("the embedder gave {} dimensions, and the model was trained on {}",
                              points.front().dense.dimensions, stored),
                  {"train it again with this embedder"});
    }
    std::vector<Verdict> verdicts =
        trained.model.tagger ? tagging_verdicts(trained.model, points, threads)
                             : single_verdicts(trained, embedder, batch, points, threads);
    for (std::size_t at = 0; at < batch.size(); ++at)
      deliver(start + at, with_quotes(trained, batch[at], std::move(verdicts[at])));
  }
}

Identity findings_of(const Trained& trained) {
  constexpr std::array prefixes{"dense_", "lexical_", "features_"};
  const KnnModel& model = trained.model;
  const MetaModel& meta_model = model.meta_model;
  if (model.tagger) {
    return {{"k", std::to_string(meta_model.features.k)},
            {"c", fmt::format("{}", model.spaces.front().c)},
            {"thresholds", describe_thresholds(*model.tagger)}};
  }
  Identity found{{"k", std::to_string(meta_model.features.k)},
                 {"temperature", fmt::format("{:.3f}", meta_model.temperature)},
                 {"familiar_similarity", fmt::format("{:.3f}", meta_model.familiar_similarity)},
                 {"held_out_cases", std::to_string(model.held_out)}};
  if (model.held_out > 0) found["held_out_log_loss"] = fmt::format("{:.4f}", meta_model.log_loss);
  if (model.floor > 0) found["floor"] = fmt::format("{}", model.floor);
  if (trained.is_dense()) {
    found["descriptions"] = fmt::format("{}", model.spaces.front().descriptions.size() > 0);
  }
  if (trained.reading.lexical) found["terms"] = std::to_string(trained.reading.lexical->terms());
  if (const std::size_t features = trained.reading.scales.features.size(); features > 0) {
    found["features"] = std::to_string(features);
  }
  for (const Space& space : model.spaces) {
    const std::string prefix =
        &space == &model.spaces.front() ? "" : prefixes.at(static_cast<std::size_t>(space.measure));
    found[prefix + "vector"] = fmt::format("{}", space.vector_model.has_value());
    if (!space.vector_model) continue;
    found[prefix + "c"] = fmt::format("{}", space.c);
    found[prefix + "unconverged_labels"] = std::to_string(space.vector_model->unconverged);
  }
  return found;
}

}  // namespace assay
