#include "classifiers/linear/linear.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/vector_classifier.h"
#include "classifiers/linear/cross_validation.h"
#include "classifiers/multi_label/tagger.h"
#include "classifiers/out_of_scope.h"
#include "support/numerics/softmax.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Raise it with any change that can alter a verdict.
constexpr const char* method_version = "1";

// The solver keeps about 120 bytes for each.
constexpr std::size_t most_weights = 30'000'000;

double floor_from(const std::vector<LogitOutcome>& outcomes) {
  std::vector<FloorTrial> trials;
  for (const LogitOutcome& outcome : outcomes) {
    std::vector<double> chances = outcome.logits;
    std::vector<double> others = outcome.logits;
    others[outcome.right] = -1e9;
    softmax(chances);
    softmax(others);
    const double best = std::ranges::max(chances);
    trials.push_back({chances[outcome.right] == best, best, std::ranges::max(others)});
  }
  return choose_floor(trials);
}

class Linear : public VectorClassifier {
 public:
  Linear(const Spec& spec, const Context& context)
      : VectorClassifier(spec, context),
        spec_(spec),
        context_(context),
        given_c_(spec.number("c", 0.001, 10'000)),
        balanced_(spec.choice("class_weights", {"none", "balanced"}) == "balanced") {
    if (balanced_ && context.task.takes_sets())
      throw spec.error("class_weights= is for a task with one label a case",
                       {"leave it out: each label gets a threshold of its own"});
  }

  Identity identity() const override {
    Identity identity = VectorClassifier::identity();
    identity.insert({{"method", method_version},
                     {"c", given_c_ ? fmt::format("{}", *given_c_) : "auto"},
                     {"class_weights", balanced_ ? "balanced" : "none"},
                     {"seed", std::to_string(context_.seed)}});
    return identity;
  }

  bool learns() const override { return true; }

  void train(std::span<const Example> examples) override {
    std::vector<Query> queries;
    for (const Example& example : examples) queries.push_back(example.query);
    if (context_.dry_run) {
      if (!is_free()) embedder()->foresee(texts_of(queries));
      return;
    }
    const TrainingSet training = number_examples(examples);
    labels_ = training.label_names;
    learn_terms(texts_of(queries));
    const TextVectors vectors = vectors_of(queries);
    if (context_.task.takes_sets()) return train_on_sets(training, vectors);
    const LogisticProblem problem = pose(training, vectors);

    const bool wants_floor = needs_a_floor(context_.task, labels_);
    Validated best;
    if (!given_c_ || wants_floor) {
      best = cross_validate(problem, plan_hold_out(training, context_.seed), given_c_, threads());
    }
    floor_ = wants_floor ? floor_from(best.outcomes) : 0;
    c_ = given_c_.value_or(best.c);
    // A stated C is for comparing with another program, and is worth solving closely.
    model_ = fit_logistic(problem, {c_, given_c_ ? 1e-7 : usual_tolerance, threads()});
  }

  Identity findings() const override {
    if (tagger_)
      return {{"c", fmt::format("{}", c_)}, {"thresholds", describe_thresholds(*tagger_)}};
    Identity found{{"c", fmt::format("{}", c_)},
                   {"converged", fmt::format("{}", model_.converged)}};
    if (floor_ > 0) found["floor"] = fmt::format("{}", floor_);
    return found;
  }

 private:
  void train_on_sets(const TrainingSet& training, const TextVectors& vectors) {
    std::vector<RowView> rows;
    rows.reserve(training.size());
    for (std::size_t at = 0; at < training.size(); ++at) rows.push_back(vectors[at]);
    tagger_ = train_tagger({.training = training,
                            .members = members_of_sets(training),
                            .views = {{vectors.columns(), rows}},
                            .c = given_c_,
                            .seed = context_.seed,
                            .threads = threads()});
    c_ = tagger_->cs.front();
  }

  LogisticProblem pose(const TrainingSet& training, const TextVectors& vectors) const {
    LogisticProblem problem{
        .classes = training.labels, .columns = vectors.columns(), .class_count = labels_.size()};
    if (problem.columns * problem.class_count > most_weights) {
      throw spec_.error(
          fmt::format("{} by {} is over the limit of {} weights",
                      counted(problem.columns, "column"), counted(problem.class_count, "label"),
                      with_commas(most_weights)),
          {"use a dense embedder, or knn:lexical, which has no such limit"});
    }
    for (std::size_t at = 0; at < training.size(); ++at) {
      problem.rows.push_back(vectors[at]);
      if (balanced_) problem.weights.push_back(balancing_weight(training, training.labels[at]));
    }
    return problem;
  }

  Verdict verdict_on(RowView vector) const override {
    if (labels_.empty()) throw Error(spec_.name + " has not been trained", {"give it --train"});
    if (tagger_) return tagger_->verdict_on({&vector, 1}, {});
    std::vector<double> chances = model_.logits(vector);
    softmax(chances);
    Verdict verdict = likeliest_verdict(labels_, chances);
    verdict.floor = floor_;
    return verdict;
  }

  Spec spec_;
  const Context& context_;
  std::optional<double> given_c_;
  bool balanced_;
  std::vector<std::string> labels_;
  LogisticModel model_;
  std::optional<Tagger> tagger_;
  double c_ = 0;
  double floor_ = 0;
};

}  // namespace

Kind linear_kind() {
  std::vector<std::string> settings = VectorClassifier::settings();
  settings.insert(settings.end(), {"c", "class_weights"});
  return {.name = "linear",
          .usage = "linear[:EMBEDDER]        logistic regression on the embedding",
          .settings = std::move(settings),
          .make = [](const Spec& spec,
                     const Context& context) { return std::make_unique<Linear>(spec, context); },
          .idle_setting = idle_embedder_setting};
}

}  // namespace assay
