#include "classifiers/knn/model.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "classifiers/knn/local_fit.h"
#include "support/parallel.h"

namespace assay {
namespace {

// The first of equals wins, so the usual K leads: it stands when nothing can be held out.
const std::vector<std::size_t> k_values{10, 3, 25, searched_neighbours};
const std::vector<double> c_values{2, 16, 128};
constexpr double usual_c = 16;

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
                       .with_descriptions = space.descriptions.size() > 0});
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

// Chooses a model's settings by how well they predict the held-out cases.
class Trainer {
 public:
  Trainer(KnnModel& model, const KnnSettings& settings, std::span<const SignMatches> signs)
      : model_(model),
        settings_(settings),
        hold_out_(plan_hold_out(model.training, settings.seed)),
        with_signs_(!signs.empty()) {
    model_.held_out = hold_out_.cases.size();
    search_training_cases();
    for (std::size_t held = 0; with_signs_ && held < evidence_.size(); ++held) {
      evidence_[held].signs = signs[hold_out_.cases[held]];
    }
  }

  void train() {
    std::vector<Source> sources = sources_of(model_);
    sources.resize(leading_spaces(model_));
    sources.front().with_signs = with_signs_;
    choose_k(sources);
    for (std::size_t space = 0; space < sources.size(); ++space) try_vector(space);
    if (sources.size() == model_.spaces.size()) return;
    model_.text_meta_model = model_.meta_model;
    MetaFeatures features = model_.meta_model.features;
    features.sources.push_back(sources_of(model_).back());
    model_.meta_model = fit_meta_model(model_.training, hold_out_, evidence_, features);
    try_vector(sources.size());
  }

 private:
  // Only the cases that need neighbours are searched for.
  void search_training_cases() {
    const TrainingSet& training = model_.training;
    Numbers cases = hold_out_.cases;
    if (training.label_names.size() > shortlist_size && settings_.vector != false) {
      cases.resize(training.size());
      std::iota(cases.begin(), cases.end(), 0);
    }
    std::vector<Evidence> found = look_up(model_, [&](std::size_t space) {
      return search_within(model_.spaces[space], training, cases, settings_.threads);
    });
    shortlists_.assign(training.size(), shortlist_labels(training, {}));
    for (std::size_t at = 0; at < cases.size(); ++at) {
      shortlists_[cases[at]] = found[at].shortlist;
      if (std::ranges::binary_search(hold_out_.cases, cases[at])) {
        evidence_.push_back(std::move(found[at]));
      }
    }
    const Vectors& dense = model_.spaces.front().dense;
    add_dense_evidence(
        model_, evidence_, [&](std::size_t held) { return dense[hold_out_.cases[held]]; },
        settings_.threads);
  }

  void choose_k(const std::vector<Source>& sources) {
    const std::vector<std::size_t> trials = settings_.k ? std::vector{*settings_.k} : k_values;
    std::vector<MetaModel> meta_models(trials.size());
    parallel_for(trials.size(), settings_.threads, [&](std::size_t trial) {
      meta_models[trial] = fit_meta_model(model_.training, hold_out_, evidence_,
                                          {sources, trials[trial], settings_.balanced});
    });
    model_.meta_model = *std::ranges::min_element(meta_models, {}, &MetaModel::log_loss);
  }

  // Gives a space a regression on the vector if that lowers the held-out loss, or is asked for.
  void try_vector(std::size_t index) {
    if (!settings_.vector.value_or(!evidence_.empty())) return;
    Space& space = model_.spaces[index];
    const RegressionRows rows(space, space.dense, space.sparse.vectors());
    const VectorProblem problem{model_.training, rows.rows(),    space.columns(),
                                shortlists_,     settings_.seed, settings_.threads};
    const std::vector<double> trials =
        settings_.c || evidence_.empty() ? std::vector{settings_.c.value_or(usual_c)} : c_values;
    const std::vector<HeldOutLogits> logits = held_out_logits(problem, hold_out_, trials);
    const auto with_logits = [&](std::size_t trial) {
      std::vector<Evidence> fuller = evidence_;
      for (std::size_t held = 0; held < fuller.size(); ++held) {
        fuller[held].lookups[index].vector_logits = logits[trial][held];
      }
      return fuller;
    };
    MetaFeatures features = model_.meta_model.features;
    features.sources[index].with_vector = true;
    std::vector<MetaModel> meta_models(trials.size());
    parallel_for(trials.size(), settings_.threads, [&](std::size_t trial) {
      meta_models[trial] = fit_meta_model(model_.training, hold_out_, with_logits(trial), features);
    });
    const std::size_t best =
        std::ranges::min_element(meta_models, {}, &MetaModel::log_loss) - meta_models.begin();
    if (!settings_.vector.value_or(meta_models[best].log_loss < model_.meta_model.log_loss)) return;
    model_.meta_model = meta_models[best];
    evidence_ = with_logits(best);
    space.c = trials[best];
    space.vector_model = fit_vector_model(problem, space.c);
  }

  KnnModel& model_;
  const KnnSettings& settings_;
  HoldOut hold_out_;
  bool with_signs_;
  std::vector<Numbers> shortlists_;  // By training case.
  std::vector<Evidence> evidence_;   // By held-out case.
};

}  // namespace

KnnModel train_knn(TrainingSet training, std::vector<Points> points, const KnnSettings& settings,
                   std::span<const SignMatches> signs) {
  KnnModel model{.training = std::move(training)};
  for (Points& one : points) model.spaces.push_back(make_space(std::move(one)));
  Trainer(model, settings, signs).train();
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
