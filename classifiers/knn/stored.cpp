#include "classifiers/knn/stored.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/embedding_classifier.h"
#include "classifiers/knn/model_file.h"
#include "classifiers/knn/settings.h"
#include "classifiers/out_of_scope.h"
#include "support/parallel.h"

namespace assay {
namespace {

void refuse_training_settings(const Spec& spec) {
  for (const std::string& key : training_settings()) {
    if (!spec.settings.contains(key)) continue;
    throw spec.error(fmt::format("{}= has no effect with model=", key),
                     {"give it to `assay train`, which makes the model"});
  }
}

// Spells the model's labels as the run's task does.
void fit_to_task(Trained& trained, const Spec& spec, const Task& task) {
  const std::string mend = "leave out --task to take the model's own, and run one task at a time";
  if (task.preprocessing != trained.task.preprocessing ||
      task.excerpt_bytes != trained.task.excerpt_bytes) {
    throw spec.error(
        fmt::format("the task \"{}\" prepares texts otherwise than the model's, \"{}\"", task.name,
                    trained.task.name),
        {mend});
  }
  if (task.takes_sets() != trained.task.takes_sets()) {
    throw spec.error(task.takes_sets() ? "the model gives one label, and a case may have several"
                                       : "the model gives several labels, and a case has one",
                     {"train it again on such cases"});
  }
  const auto respelled = [&](const std::string& name) {
    const Label* label = task.find_label(name);
    if (label == nullptr)
      throw spec.error(
          fmt::format("the task \"{}\" lacks the model's label \"{}\"", task.name, name), {mend});
    return label->name;
  };
  // A tagger knows the members of the sets by their places, so those stay as they are.
  for (std::string& name :
       trained.model.tagger ? trained.model.tagger->names : trained.model.training.label_names)
    name = respelled(name);
}

// The one that the SPEC names, else the one that the model was trained with.
std::unique_ptr<Embedder> matching_embedder(const Trained& trained, Spec spec,
                                            const Context& context) {
  const EmbedderRecord& record = trained.embedder;
  const auto mismatch = [&](const std::string& other) {
    return spec.error(
        fmt::format("the model was trained with another embedder: {}, not {}", record.identity,
                    other),
        {spec.target == record.target && !spec.target.empty()
             ? fmt::format("{} or its settings have changed since; train again", spec.target)
             : "write knn,model=FILE to take the model's own, or train it again with this one"});
  };
  if (!trained.is_dense()) {
    if (spec.target.empty() || spec.target == record.target) return nullptr;
    throw mismatch(spec.target);
  }
  if (spec.target == "lexical") throw mismatch(spec.target);
  if (spec.target.empty()) spec.target = record.target;
  spec.settings.insert(record.settings.begin(), record.settings.end());
  std::unique_ptr<Embedder> embedder = make_embedder(spec, context);
  if (embedder->identity() != record.identity) throw mismatch(embedder->identity());
  return embedder;
}

class StoredKnn : public EmbeddingClassifier {
 public:
  StoredKnn(const Spec& spec, const Path& file, const Context& context)
      : context_(context), file_(read_model_file(file, std::min(context.jobs, available_cores()))) {
    fit_to_task(file_.trained, spec, context.task);
    Trained& trained = file_.trained;
    // In a run of the model's own task, its floor is the task's already.
    if (needs_a_floor(context.task, trained.model.training.label_names)) {
      trained.model.floor = trained.task.min_confidence;
    }
    use(matching_embedder(file_.trained, spec, context));
  }

  Identity identity() const override {
    return {{"embedder", file_.trained.embedder.identity}, {"model", file_.checksum}};
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    give_verdicts(file_.trained, embedder(), queries, deliver, context_);
  }

  bool was_trained_on(const Query& query) const override {
    return std::ranges::binary_search(file_.trained.fingerprints,
                                      fingerprint(file_.trained, query));
  }

  Identity findings() const override { return findings_of(file_.trained); }

 private:
  const Context& context_;
  ModelFile file_;
};

}  // namespace

std::unique_ptr<Classifier> make_stored_knn(const Spec& spec, const Path& file,
                                            const Context& context) {
  refuse_training_settings(spec);
  return std::make_unique<StoredKnn>(spec, file, context);
}

}  // namespace assay
