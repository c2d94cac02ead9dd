#include "classifiers/knn/knn.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "classifiers/embedders/embedding_classifier.h"
#include "classifiers/knn/model_file.h"
#include "classifiers/knn/settings.h"
#include "classifiers/knn/stored.h"
#include "classifiers/knn/tagging.h"
#include "classifiers/label_texts.h"
#include "classifiers/out_of_scope.h"

namespace assay {
namespace {

// Servers and keys are left out: they are for whoever uses the model to choose.
EmbedderRecord record_of(const Spec& spec, const Recipe& recipe, const Embedder* embedder) {
  if (embedder == nullptr) return {recipe.lexical ? "lexical" : "none", spec.target};
  EmbedderRecord record{embedder->identity(), spec.target};
  std::error_code unreadable;
  if (!spec.target.empty() && is_directory(spec.folder / spec.target, unreadable)) {
    record.target = absolute(spec.folder / spec.target).lexically_normal().string();
  }
  for (const char* key : {"prefix", "window", "precision"}) {
    if (const auto value = spec.text(key)) record.settings.emplace_back(key, *value);
  }
  return record;
}

class Knn : public EmbeddingClassifier {
 public:
  Knn(const Spec& spec, const Context& context)
      : spec_(spec), context_(context), recipe_(read_recipe(spec, context)) {
    if (recipe_.dense) use(make_embedder(spec, context));
    record_ = record_of(spec, recipe_, embedder());
  }

  Identity identity() const override {
    Identity identity = identity_of(recipe_);
    identity["embedder"] = record_.identity;
    return identity;
  }

  bool learns() const override { return true; }

  void train(std::span<const Example> examples) override {
    trained_.reset();
    std::vector<Query> queries;
    for (const Example& example : examples) queries.push_back(example.query);
    if (context_.dry_run) {
      if (!is_free()) embedder()->foresee(texts_of(queries));
      return;
    }
    Trained trained{.task = context_.task, .embedder = record_, .reading = learn_reading(queries)};
    TrainingSet training = number_examples(examples);
    std::vector<Points> points =
        points_of(queries, trained.reading, embedder(), recipe_.fitting.threads);
    if (context_.task.takes_sets()) {
      const SetMembers members = members_of_sets(training);
      trained.model.training = std::move(training);
      for (Points& one : points) trained.model.spaces.push_back(make_space(std::move(one)));
      train_tagging(trained.model, members, label_points(members.names, trained.reading),
                    recipe_.fitting);
    } else {
      train_single(queries, std::move(training), std::move(points), trained);
    }
    for (const Query& query : queries) trained.fingerprints.push_back(fingerprint(trained, query));
    std::ranges::sort(trained.fingerprints);
    if (trained.model.held_out == 0 && !std::exchange(warned_, true)) {
      context_.notify(fmt::format(
          "{}: confidences are not calibrated, since no label has training cases in two groups "
          "(a case without a group counts as one)",
          spec_.name));
    }
    trained_ = std::move(trained);
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    give_verdicts(trained(), embedder(), queries, deliver, context_);
  }

  std::optional<std::string> stored_model() const override { return model_file_bytes(trained()); }

  Identity findings() const override { return trained_ ? findings_of(*trained_) : Identity(); }

 private:
  const Trained& trained() const {
    if (trained_) return *trained_;
    throw Error(spec_.name + " has not been trained", {"give it cases with --train"});
  }

  void train_single(std::span<const Query> queries, TrainingSet training,
                    std::vector<Points> points, Trained& trained) const {
    Signs& signs = trained.reading.signs;
    if (recipe_.signs) signs = gather_signs(context_.task, training.label_names, embedder());
    const std::vector<SignMatches> matches =
        match_signs(signs, training.label_names.size(), texts_of(queries),
                    text_views(recipe_.kind_of_text), embedder(), recipe_.fitting.threads);
    const TaskKnowledge known{matches, label_points(training.label_names, trained.reading)};
    KnnSettings fitting = recipe_.fitting;
    fitting.chooses_floor = needs_a_floor(context_.task, training.label_names);
    trained.model = train_knn(std::move(training), std::move(points), fitting, known);
    if (fitting.chooses_floor) trained.task.min_confidence = trained.model.floor;
  }

  // A few names that are no words do not keep the others from being used.
  std::vector<Points> label_points(std::span<const std::string> names,
                                   const Reading& reading) const {
    if (!recipe_.descriptions) return {};
    std::vector<std::string> texts;
    std::size_t in_words = 0;
    for (const std::string& name : names) {
      const std::string text = label_text(context_.task, name);
      if (!text.empty()) ++in_words;
      texts.push_back(text.empty() ? name : text);
    }
    if (2 * in_words <= texts.size()) return {};
    return points_of_labels(texts, reading, embedder());
  }

  Reading learn_reading(std::span<const Query> queries) const {
    Reading reading{.kind_of_text = recipe_.kind_of_text};
    if (recipe_.use != KnnInputs::text) reading.scales = learn_scales(queries);
    if (recipe_.use >= KnnInputs::features && reading.scales.features.empty()) {
      throw spec_.error(
          "the training cases have no features that vary",
          {R"(give each case its numbers, as in "features": {"reruns": 2})", "or leave out use="});
    }
    if (recipe_.lexical) {
      reading.lexical.emplace(texts_of(queries), text_views(recipe_.kind_of_text),
                              recipe_.fitting.threads);
    }
    return reading;
  }

  Spec spec_;
  const Context& context_;
  Recipe recipe_;
  EmbedderRecord record_;
  bool warned_ = false;
  std::optional<Trained> trained_;
};

std::unique_ptr<Classifier> make_knn(const Spec& spec, const Context& context) {
  if (const std::optional<Path> file = spec.path("model")) {
    return make_stored_knn(spec, *file, context);
  }
  return std::make_unique<Knn>(spec, context);
}

std::optional<Task> stored_task(const Spec& spec) {
  const std::optional<Path> file = spec.path("model");
  return file ? std::optional(read_model_task(*file)) : std::nullopt;
}

std::vector<std::string> all_settings() {
  std::vector<std::string> settings = training_settings();
  settings.emplace_back("model");
  std::ranges::copy(embedder_settings(), std::back_inserter(settings));
  return settings;
}

}  // namespace

Kind knn_kind() {
  return {
      .name = "knn",
      .usage =
          "knn[:EMBEDDER]           nearest training cases; lexical, FOLDER, ollama:M, openai:M",
      .settings = all_settings(),
      .make = make_knn,
      .defaults = [](const Task&) { return std::vector<std::string>{"knn", "knn:lexical"}; },
      .stored_task = stored_task,
      .idle_setting = idle_knn_setting,
  };
}

}  // namespace assay
