#include "classifiers/knn/evidence.h"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// A gap of 0.1 in similarity is about one unit of logit.
constexpr double usual_sharpness = 10;
constexpr std::size_t close_count = 3;
constexpr double least_share = 0.02;
constexpr double local_fit_scale = 5;
constexpr double sign_scale = 5;

// What the neighbours say for one label. Leads are similarities over that of the last neighbour.
struct Tally {
  std::size_t neighbours = 0;
  double best_lead = 0;
  double close_lead = 0;  // The mean of the best `close_count`.
  double vote_share = 0;
  double local_fit = 0;
};

// By shortlisted label, and then one for all others.
std::vector<Tally> tally_options(const TrainingSet& training, const Numbers& shortlist,
                                 const Lookup& lookup, const Source& source, std::size_t k) {
  const Matches& neighbours = lookup.neighbours;
  const double sharpness = usual_sharpness / (1 - source.unrelated);
  const double last =
      neighbours.size() < searched_neighbours ? source.unrelated : neighbours.back().similarity;
  std::vector<Tally> tallies(shortlist.size() + 1);
  double votes = 0;
  for (std::size_t rank = 0; rank < neighbours.size(); ++rank) {
    const auto [row, similarity] = neighbours[rank];
    Tally& tally = tallies[std::ranges::find(shortlist, training.labels[row]) - shortlist.begin()];
    const double lead = sharpness * std::max(similarity - last, 0.0);
    if (++tally.neighbours == 1) tally.best_lead = lead;
    if (tally.neighbours <= close_count) tally.close_lead += lead / close_count;
    if (source.with_local_fit) tally.local_fit += lookup.local_weights[rank];
    if (rank >= k) continue;
    const double vote = std::exp(sharpness * (similarity - source.unrelated));
    tally.vote_share += vote;
    votes += vote;
  }
  for (Tally& tally : tallies) tally.vote_share /= std::max(votes, 1.0);
  return tallies;
}

}  // namespace

Numbers shortlist_labels(const TrainingSet& training, std::span<const Lookup> lookups) {
  const std::size_t size = std::min(shortlist_size, training.label_names.size());
  Numbers shortlist;
  const auto offer = [&](std::uint32_t label) {
    if (shortlist.size() < size && std::ranges::find(shortlist, label) == shortlist.end()) {
      shortlist.push_back(label);
    }
  };
  for (std::size_t rank = 0; rank < searched_neighbours; ++rank) {
    for (const Lookup& lookup : lookups) {
      if (rank < lookup.neighbours.size()) offer(training.labels[lookup.neighbours[rank].row]);
    }
  }
  for (std::uint32_t label = 0; shortlist.size() < size; ++label) offer(label);
  return shortlist;
}

DenseRows describe_options(const TrainingSet& training, const Evidence& evidence,
                           std::span<const Source> sources, std::size_t k) {
  const Numbers& shortlist = evidence.shortlist;
  std::vector<std::vector<Tally>> tallies;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    tallies.push_back(tally_options(training, shortlist, evidence.lookups[at], sources[at], k));
  }
  const std::size_t count = std::min(shortlist.size() + 1, training.label_names.size());
  std::size_t others = training.size();
  DenseRows options;
  std::vector<double>& row = options.values;
  for (std::size_t option = 0; option < count; ++option) {
    const bool is_others = option == shortlist.size();
    const std::size_t size = is_others ? others : training.label_sizes[shortlist[option]];
    others -= size;
    row.push_back(std::log(static_cast<double>(size) / static_cast<double>(training.size())));
    row.push_back(is_others ? 1 : 0);
    for (std::size_t at = 0; at < sources.size(); ++at) {
      const Tally& tally = tallies[at][option];
      row.insert(row.end(), {tally.best_lead, tally.close_lead, tally.vote_share,
                             std::log(tally.vote_share + least_share)});
      if (sources[at].with_local_fit) row.push_back(local_fit_scale * tally.local_fit);
      if (sources[at].with_descriptions) {
        const double lead = is_others ? 0 : evidence.lookups[at].description_leads[option];
        row.push_back(usual_sharpness * lead / (1 - sources[at].unrelated));
      }
      if (sources[at].with_signs) {
        const SignMatch match = is_others ? SignMatch() : evidence.signs[shortlist[option]];
        row.insert(row.end(), {sign_scale * match.meaning, sign_scale * match.wording,
                               match.is_fallback ? 1.0 : 0.0});
      }
      if (!sources[at].with_vector) continue;
      const std::vector<double>& logits = evidence.lookups[at].vector_logits;
      row.push_back(is_others ? std::ranges::min(logits) : logits[option]);
    }
  }
  options.columns = row.size() / count;
  return options;
}

std::vector<double> prior_weights(std::span<const Source> sources) {
  std::vector<double> weights{0, 0};
  for (const Source& source : sources) {
    const double lead = source.with_vector ? 0 : 0.5;
    const double vote = source.with_vector ? 0 : 0.3;
    for (const double weight : {lead, lead, 0.0, vote}) weights.push_back(source.share * weight);
    if (source.with_local_fit) weights.push_back(source.share * 0.3);
    if (source.with_descriptions) weights.push_back(0.1);
    if (source.with_signs) weights.insert(weights.end(), {1.0, 1.0, 1.0});
    if (source.with_vector) weights.push_back(source.share * prior_vector_weight);
  }
  return weights;
}

}  // namespace assay
