#include "classifiers/hf/hf.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "classifiers/embedders/model_source.h"
#include "classifiers/hf/model_labels.h"
#include "classifiers/hf/sequence_classifier.h"
#include "classifiers/set_verdict.h"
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
  FineTuned(const Spec& spec, const Context& context)
      : spec_(spec), threshold_(spec.number("threshold", 0, 1)) {
    require_a_model(spec);
    open_model(spec, context, [&](const ModelFiles& files, const auto& options, auto& digests) {
      names_ = read_model_labels(files);
      if (gives_several_labels(files) && !threshold_) threshold_ = 0.5;
      require_same_kind(context.task);
      labels_ = match_model_labels(names_, spec, context);
      model_.emplace(files, names_.size(), options, digests);
    });
  }

  Identity identity() const override {
    Identity identity = model_ ? model_->identity() : Identity();
    Sha256 labels;
    for (const std::string& label : labels_) labels.add_field(label);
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
      for (const auto& answer :
           model_->answer(queries.subspan(at, std::min(step, queries.size() - at)))) {
        Verdict verdict = threshold_ ? set_from(answer.logits) : verdict_from(answer.logits);
        verdict.shortened = answer.was_cut;
        deliver(at++, std::move(verdict));
      }
    }
  }

 private:
  void require_same_kind(const Task& task) const {
    if (threshold_ && !task.takes_sets())
      throw spec_.error("it gives several labels, and a case has one", {"give --kind multi"});
    if (!threshold_ && task.takes_sets())
      throw spec_.error("it gives one label, and a case may have several",
                        {"if it was trained with a sigmoid on each output, add threshold=0.5"});
  }

  // An output that is no label of the task's is not asked for. Of several for one label, the
  // highest counts.
  Verdict set_from(const std::vector<double>& logits) const {
    std::map<std::string, double> chances;
    for (std::size_t at = 0; at < logits.size(); ++at) {
      if (!labels_[at].empty())
        chances[labels_[at]] = std::max(chances[labels_[at]], sigmoid(logits[at]));
    }
    return set_verdict({chances.begin(), chances.end()},
                       std::vector(chances.size(), threshold_.value_or(0)));
  }

  // Outputs that stand for one label add up.
  Verdict verdict_from(std::vector<double> outputs) const {
    softmax(outputs);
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
  std::optional<double> threshold_;          // If each output stands alone.
  std::vector<std::string> names_;           // By output, as the model has them,
  std::vector<std::string> labels_;          // and as the task has.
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
