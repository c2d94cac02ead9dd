#include "classifiers/hf/hf.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/model_source.h"
#include "classifiers/hf/model_labels.h"
#include "classifiers/hf/sequence_classifier.h"
#include "support/hash.h"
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
    open_model(spec, context, [&](const ModelFiles& files, const auto& options, auto& digests) {
      names_ = read_model_labels(files);
      labels_ = match_model_labels(names_, spec, context);
      model_.emplace(files, names_.size(), options, digests);
    });
  }

  Identity identity() const override {
    Identity identity = model_ ? model_->identity() : Identity();
    Sha256 labels;
    for (const std::string& label : labels_) labels.add_field(label);
    identity["labels"] = labels.finish().substr(0, 16);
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
      for (const auto& answer :
           model_->answer(queries.subspan(at, std::min(step, queries.size() - at)))) {
        Verdict verdict = verdict_from(answer.probabilities);
        verdict.shortened = answer.was_cut;
        deliver(at++, std::move(verdict));
      }
    }
  }

 private:
  // Outputs that stand for one label add up.
  Verdict verdict_from(const std::vector<double>& outputs) const {
    Probabilities chances;
    std::size_t likeliest_spare = outputs.size();
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const auto known = std::ranges::find(chances, labels_[at], &Probabilities::value_type::first);
      if (known != chances.end()) {
        known->second = std::min(known->second + outputs[at], 1.0);
      } else if (!labels_[at].empty()) {
        chances.emplace_back(labels_[at], outputs[at]);
      } else if (likeliest_spare == outputs.size() || outputs[at] > outputs[likeliest_spare]) {
        likeliest_spare = at;
      }
    }
    Verdict verdict = likeliest_verdict(std::move(chances));
    if (likeliest_spare == outputs.size() || outputs[likeliest_spare] <= verdict.confidence) {
      return verdict;
    }
    return failed_verdict("unknown_label", fmt::format("\"{}\" is not one of the task's labels",
                                                       names_[likeliest_spare]));
  }

  Spec spec_;
  std::vector<std::string> names_;           // By output, as the model has them,
  std::vector<std::string> labels_;          // and as the task has.
  std::optional<SequenceClassifier> model_;  // Absent in a dry run that would download it.
};

std::vector<std::string> own_labels(const Spec& spec, const Context& context) {
  require_a_model(spec);
  std::vector<std::string> names;
  open_model(spec, context, [&](const ModelFiles& files, const auto&, auto&) {
    names = read_model_labels(files);
  });
  return names;
}

}  // namespace

Kind hf_kind() {
  return {
      .name = "hf",
      .usage = "hf:MODEL                 a fine-tuned sequence classifier: OWNER/NAME or FOLDER",
      .settings = {"window", "precision", "jobs"},
      .make = [](const Spec& spec,
                 const Context& context) { return std::make_unique<FineTuned>(spec, context); },
      .own_labels = own_labels};
}

}  // namespace assay
