#include "classifiers/knn/tagging.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <numeric>
#include <ranges>

#include "classifiers/knn/explain.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Each label's share of the nearest `k` cases, of which the nearer count for more.
SparseVector votes_of(const Matches& neighbours, const Space& space, const KnnModel& model,
                      const SetMembers& members) {
  constexpr double sharpness = 10;
  std::map<std::uint32_t, double> sums;
  double total = 0;
  for (const auto& [row, similarity] : neighbours | std::views::take(model.meta_model.features.k)) {
    const double vote =
        std::exp(sharpness * (similarity - space.unrelated) / (1 - space.unrelated));
    for (const std::uint32_t label : members.of_set[model.training.labels[row]])
      sums[label] += vote;
    total += vote;
  }
  SparseVector votes;
  for (const auto& [label, sum] : sums)
    votes.push_back({label, static_cast<float>(sum / std::max(total, 1.0))});
  return votes;
}

}  // namespace

void train_tagging(KnnModel& model, const SetMembers& members, std::span<const Points> labels,
                   const KnnSettings& settings) {
  model.meta_model.features.k = settings.k;
  model.held_out = model.training.members.size() > 1 ? model.training.size() : 0;
  TaggerProblem problem{.training = model.training,
                        .members = members,
                        .c = settings.c,
                        .seed = settings.seed,
                        .threads = settings.threads};
  Numbers all(model.training.size());
  std::iota(all.begin(), all.end(), 0);
  std::deque<RegressionRows> rows;
  for (std::size_t at = 0; at < model.spaces.size(); ++at) {
    Space& space = model.spaces[at];
    VectorView& view = problem.views.emplace_back(VectorView{
        space.columns(), rows.emplace_back(space, space.dense, space.sparse.vectors()).rows()});
    for (std::size_t label = 0; at < labels.size() && label < members.names.size(); ++label)
      view.labels.push_back(space.measure == Measure::lexical ? RowView(labels[at].sparse[label])
                                                              : RowView(labels[at].dense[label]));
    SparseRows votes{.columns = members.names.size()};
    for (const Matches& neighbours : search_within(space, model.training, all, settings.threads))
      votes.rows.push_back(votes_of(neighbours, space, model, members));
    problem.votes.push_back(transpose(votes));
  }
  model.tagger = train_tagger(problem);
  for (std::size_t at = 0; at < model.spaces.size(); ++at)
    model.spaces[at].c = model.tagger->cs[at];
}

std::vector<Verdict> tagging_verdicts(const KnnModel& model, std::span<const Points> points,
                                      std::size_t threads) {
  const SetMembers members = members_of_sets(model.training);
  std::deque<RegressionRows> rows;
  std::vector<std::vector<Matches>> neighbours;
  for (std::size_t at = 0; at < points.size(); ++at) {
    rows.emplace_back(model.spaces[at], points[at].dense, points[at].sparse);
    neighbours.push_back(search(model.spaces[at], points[at], threads));
  }
  std::vector<Verdict> verdicts(neighbours.front().size());
  parallel_for(verdicts.size(), threads, [&](std::size_t index) {
    std::vector<RowView> vectors;
    std::vector<SparseVector> votes;
    for (std::size_t at = 0; at < points.size(); ++at) {
      vectors.push_back(rows[at].rows()[index]);
      votes.push_back(votes_of(neighbours[at][index], model.spaces[at], model, members));
    }
    verdicts[index] = model.tagger->verdict_on(vectors, votes);
    add_neighbours(neighbours.front()[index], model.training, true, verdicts[index]);
  });
  return verdicts;
}

}  // namespace assay
