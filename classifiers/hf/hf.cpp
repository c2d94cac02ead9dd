#include "classifiers/hf/hf.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "classifiers/embedders/model_source.h"
#include "classifiers/hf/model_labels.h"
#include "classifiers/hf/sequence_classifier.h"
#include "corpus/label_sets.h"
#include "support/hash.h"
#include "support/numerics/softmax.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Enough to keep a core busy, and little to lose.
constexpr std::size_t queries_a_core = 64;

void require_a_model(const Spec& spec) {
  if (spec.target.empty()) throw spec.error("name the model, as in hf:OWNER/NAME or hf:FOLDER");
}

class FineTuned : public Classifier {
 public:
  FineTuned(const Spec& spec, const Context& context) : spec_(spec) {
    require_a_model(spec);
    threshold_ = spec.number("threshold", 0, 1);
    open_model(spec, context, [&](const ModelFiles& files, const auto& options, auto& digests) {
      const std::vector<std::string> names = read_model_labels(files);
      if (gives_several_labels(files) && !threshold_) threshold_ = 0.5;
      outputs_ = OutputLabels(names, threshold_, spec, context);
      model_.emplace(files, names.size(), options, digests);
    });
  }

  Identity identity() const override {
    Identity identity = model_ ? model_->identity() : Identity();
    Sha256 labels;
    for (const std::string& label : outputs_.labels()) labels.add_field(label);
    identity["labels"] = labels.finish().substr(0, 16);
    if (threshold_) identity["threshold"] = fmt::format("{}", *threshold_);
    return identity;
  }

  bool was_trained_elsewhere() const override { return true; }

  void foresee(std::span<const Query> queries) override {
    for (const Query& query : queries) {
      if (query.texts == nullptr || query.texts->size() == 2) continue;
      throw spec_.error(
          fmt::format("it reads one text or a pair, and the cases have {}", query.texts->size()),
          {"give --text-column at most twice"});
    }
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    if (!model_) throw spec_.error("a dry run does not download the model");
    const std::size_t step = queries_a_core * available_cores();
    for (std::size_t at = 0; at < queries.size();) {
      for (auto& answer :
           model_->answer(queries.subspan(at, std::min(step, queries.size() - at)))) {
        std::vector<double>& scores = answer.logits;
        if (threshold_) {
          for (double& score : scores) score = sigmoid(score);
        } else {
          softmax(scores);
        }
        Verdict verdict = outputs_.verdict_from(scores);
        verdict.shortened = answer.was_cut;
        deliver(at++, std::move(verdict));
      }
    }
  }

 private:
  Spec spec_;
  std::optional<double> threshold_;  // If each output stands alone.
  OutputLabels outputs_;
  std::optional<SequenceClassifier> model_;  // Absent in a dry run that would download it.
};

std::vector<std::string> own_labels(const Spec& spec, const Context& context) {
  require_a_model(spec);
  std::vector<std::string> names;
  open_model(spec, context, [&](const ModelFiles& files, const auto&, auto&) {
    names = read_model_labels(files);
    if (gives_several_labels(files) || spec.text("threshold")) names = {label_set(names)};
  });
  return names;
}

}  // namespace

Kind hf_kind() {
  return {
      .name = "hf",
      .usage = "hf:MODEL                 a fine-tuned sequence classifier: OWNER/NAME or FOLDER",
      .settings = {"window", "precision", "jobs", "threshold"},
      .make = [](const Spec& spec,
                 const Context& context) { return std::make_unique<FineTuned>(spec, context); },
      .own_labels = own_labels};
}

}  // namespace assay
