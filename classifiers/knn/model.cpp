#include "classifiers/knn/model.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "classifiers/knn/local_fit.h"
#include "classifiers/out_of_scope.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr double usual_c = 32;

// How many cases a label's own text counts as.
constexpr std::size_t label_text_weight = 2;

// The features join a text; they have a say only as far as training gives them one.
std::size_t leading_spaces(const KnnModel& model) {
  const std::size_t count = model.spaces.size();
  return count > 1 && model.spaces.back().measure == Measure::features ? count - 1 : count;
}

std::vector<Source> sources_of(const KnnModel& model) {
  const std::size_t leading = leading_spaces(model);
  std::vector<Source> sources;
  for (const Space& space : model.spaces) {
    sources.push_back({.unrelated = space.unrelated,
                       .share = sources.size() < leading ? 1 / static_cast<float>(leading) : 0,
                       .with_local_fit = space.measure == Measure::dense,
                       .with_descriptions = space.descriptions.size() > 0,
                       .with_vector = space.vector_model.has_value()});
  }
  return sources;
}

// `find(space)` gives the neighbours of each case in that space.
std::vector<Evidence> look_up(const KnnModel& model, const auto& find) {
  std::vector<Evidence> evidence;
  for (std::size_t space = 0; space < model.spaces.size(); ++space) {
    std::vector<Matches> found = find(space);
    evidence.resize(found.size());
    for (std::size_t at = 0; at < found.size(); ++at) {
      evidence[at].lookups.push_back({std::move(found[at])});
    }
  }
  for (Evidence& one : evidence) {
    one.shortlist = shortlist_labels(model.training, one.lookups);
  }
  return evidence;
}

// What only embeddings can tell. `vector_of(at)` is that of `evidence[at]`.
void add_dense_evidence(const KnnModel& model, std::vector<Evidence>& evidence,
                        const auto& vector_of, std::size_t threads) {
  const Space& space = model.spaces.front();
  if (space.measure != Measure::dense) return;
  parallel_for(evidence.size(), threads, [&](std::size_t at) {
    Lookup& lookup = evidence[at].lookups.front();
    lookup.local_weights = local_weights(space.dense, lookup.neighbours, space.unrelated);
    if (space.descriptions.size() == 0) return;
    lookup.description_leads = description_leads(space, vector_of(at), evidence[at].shortlist);
  });
}

// Whether the cases nearest to each label's text have that label clearly more often than by chance.
// A name may be a code word, or in a language that the embedder lacks.
bool tell_their_labels(const std::vector<Matches>& nearest, const TrainingSet& training) {
  constexpr double least_kappa = 0.1;
  double hits = 0;
  double by_chance = 0;
  double most = 0;
  for (std::uint32_t label = 0; label < nearest.size(); ++label) {
    const std::size_t size = training.label_sizes[label];
    for (const Match& match : nearest[label] | std::views::take(size)) {
      hits += training.labels[match.row] == label ? 1 : 0;
      by_chance += static_cast<double>(size) / static_cast<double>(training.size());
      ++most;
    }
  }
  return hits - by_chance > least_kappa * (most - by_chance);
}

// Fits the regressions, and the meta-model on what is known of cases that they did not see.
class Trainer {
 public:
  Trainer(KnnModel& model, const KnnSettings& settings, const TaskKnowledge& known)
      : model_(model),
        settings_(settings),
        known_(known),
        hold_out_(plan_hold_out(model.training, settings.seed)) {}

  void train() {
    model_.held_out = hold_out_.cases.size();
    search_training_cases();
    for (std::size_t space = 0; space < model_.spaces.size(); ++space) fit_space(space);
    const Vectors& dense = model_.spaces.front().dense;
    const auto vector_of = [&](std::size_t held) { return dense[hold_out_.cases[held]]; };
    add_dense_evidence(model_, evidence_, vector_of, settings_.threads);

    MetaFeatures features{sources_of(model_), settings_.k, settings_.balanced};
    features.sources.front().with_signs = !known_.signs.empty();
    model_.meta_model = fit_meta_model(model_.training, hold_out_, evidence_, features);
    if (leading_spaces(model_) < model_.spaces.size()) {
      features.sources.pop_back();
      model_.text_meta_model = fit_meta_model(model_.training, hold_out_, evidence_, features);
    }
    if (!settings_.chooses_floor) return;
    std::vector<FloorTrial> trials(evidence_.size());
    parallel_for(trials.size(), settings_.threads,
                 [&](std::size_t at) { trials[at] = try_out(at); });
    model_.floor = choose_floor(trials);
  }

 private:
  // Only the cases that need neighbours are searched for.
  void search_training_cases() {
    const TrainingSet& training = model_.training;
    Numbers cases = hold_out_.cases;
    if (training.label_names.size() > shortlist_size && settings_.vector) {
      cases.resize(training.size());
      std::iota(cases.begin(), cases.end(), 0);
    }
    std::vector<Evidence> found = look_up(model_, [&](std::size_t space) {
      return search_within(model_.spaces[space], training, cases, settings_.threads);
    });
    shortlists_.assign(training.size(), shortlist_labels(training, {}));
    for (std::size_t at = 0; at < cases.size(); ++at) {
      shortlists_[cases[at]] = found[at].shortlist;
      if (!std::ranges::binary_search(hold_out_.cases, cases[at])) continue;
      if (!known_.signs.empty()) found[at].signs = known_.signs[cases[at]];
      evidence_.push_back(std::move(found[at]));
    }
  }

  void fit_space(std::size_t index) {
    const TrainingSet& training = model_.training;
    Space& space = model_.spaces[index];
    const Points none;
    const Points& labels = index < known_.labels.size() ? known_.labels[index] : none;
    std::vector<Matches> nearest = search(space, labels, settings_.threads);
    if (!tell_their_labels(nearest, training)) nearest.clear();
    if (!nearest.empty()) space.descriptions = labels.dense;
    if (!settings_.vector) return;

    const RegressionRows rows(space, space.dense, space.sparse.vectors());
    const RegressionRows label_rows(space, labels.dense, labels.sparse);
    VectorProblem problem{.label_count = training.label_names.size(),
                          .columns = space.columns(),
                          .vectors = {rows.rows().begin(), rows.rows().end()},
                          .labels = training.labels,
                          .shortlists = shortlists_,
                          .c = settings_.c.value_or(usual_c),
                          .seed = settings_.seed,
                          .threads = settings_.threads};
    for (std::uint32_t label = 0; label < nearest.size(); ++label) {
      const Lookup lookup{nearest[label]};
      problem.vectors.insert(problem.vectors.end(), label_text_weight, label_rows.rows()[label]);
      problem.labels.insert(problem.labels.end(), label_text_weight, label);
      problem.shortlists.insert(problem.shortlists.end(), label_text_weight,
                                shortlist_labels(training, {&lookup, 1}));
    }
    VectorFit fit = fit_vector_model(std::move(problem), hold_out_, !settings_.c);
    for (std::size_t held = 0; held < evidence_.size(); ++held) {
      evidence_[held].lookups[index].vector_logits = std::move(fit.held_out[held]);
    }
    space.c = fit.c;
    space.vector_model = std::move(fit.model);
  }

  // Without its label's cases among its neighbours, a held-out case is out of scope.
  FloorTrial try_out(std::size_t held) const {
    const TrainingSet& training = model_.training;
    const std::uint32_t label = training.labels[hold_out_.cases[held]];
    Evidence evidence = evidence_[held];
    const std::vector<double> chances = label_probabilities(model_.meta_model, training, evidence);
    const auto best = std::ranges::max_element(chances);
    for (Lookup& lookup : evidence.lookups) {
      std::erase_if(lookup.neighbours,
                    [&](const Match& match) { return training.labels[match.row] == label; });
    }
    const Space& space = model_.spaces.front();
    if (Lookup& lookup = evidence.lookups.front(); space.measure == Measure::dense) {
      lookup.local_weights = local_weights(space.dense, lookup.neighbours, space.unrelated);
    }
    const std::vector<double> others =
        label_probabilities(model_.meta_model, training, evidence, label);
    return {best - chances.begin() == label, *best, std::ranges::max(others)};
  }

  KnnModel& model_;
  const KnnSettings& settings_;
  const TaskKnowledge& known_;
  HoldOut hold_out_;
  std::vector<Numbers> shortlists_;  // By training case.
  std::vector<Evidence> evidence_;   // By held-out case.
};

}  // namespace

KnnModel train_knn(TrainingSet training, std::vector<Points> points, const KnnSettings& settings,
                   const TaskKnowledge& known) {
  KnnModel model{.training = std::move(training)};
  for (Points& one : points) model.spaces.push_back(make_space(std::move(one)));
  Trainer(model, settings, known).train();
  return model;
}

std::vector<Evidence> gather_evidence(const KnnModel& model, std::span<const Points> points,
                                      std::size_t threads) {
  std::vector<Evidence> evidence = look_up(model, [&](std::size_t space) {
    return search(model.spaces[space], points[space], threads);
  });
  add_dense_evidence(
      model, evidence, [&](std::size_t at) { return points.front().dense[at]; }, threads);
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Space& space = model.spaces[index];
    if (!space.vector_model) continue;
    const RegressionRows rows(space, points[index].dense, points[index].sparse);
    parallel_for(evidence.size(), threads, [&](std::size_t at) {
      evidence[at].lookups[index].vector_logits =
          space.vector_model->logits(rows.rows()[at], evidence[at].shortlist);
    });
  }
  return evidence;
}

}  // namespace assay
