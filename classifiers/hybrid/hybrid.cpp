#include "classifiers/hybrid/hybrid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classifiers/knn/knn.h"
#include "classifiers/rules/regex.h"
#include "classifiers/rules/weigh.h"

namespace assay {
namespace {

// knn knows only logs like its training cases, so it has less say, and can rule out no label.
constexpr double knn_say = 0.35;
constexpr double least_chance = 0.01;

// The product of the two, as probabilities of the task's labels.
Probabilities pooled(Probabilities of_rules, const Probabilities& of_knn) {
  double sum = 0;
  for (auto& [label, chance] : of_rules) {
    const auto known = std::ranges::find(of_knn, label, &Probabilities::value_type::first);
    chance *= std::pow(least_chance + (known == of_knn.end() ? 0 : known->second), knn_say);
    sum += chance;
  }
  for (auto& entry : of_rules) entry.second /= sum;
  return of_rules;
}

class Hybrid : public Classifier {
 public:
  Hybrid(const Spec& spec, const Context& context)
      : labels_(context.task.label_names()),
        rules_(rules_of_task(spec, context)),
        knn_(knn_kind().make(spec, context)) {}

  Identity identity() const override {
    Identity identity = knn_->identity();
    identity["rules"] = rules_.hash();
    return identity;
  }

  bool learns() const override { return true; }
  bool is_free() const override { return knn_->is_free(); }
  bool retrains_for_free() const override { return knn_->retrains_for_free(); }
  Identity findings() const override { return knn_->findings(); }
  Usage take_overhead() override { return knn_->take_overhead(); }
  void foresee(std::span<const Query> queries) override { knn_->foresee(queries); }
  void train(std::span<const Example> examples) override { knn_->train(examples); }

  std::optional<Forecast> forecast(std::span<const Query> queries) override {
    return knn_->forecast(queries);
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    knn_->classify(queries, [&](std::size_t index, Verdict verdict) {
      if (!verdict.error) heed(rules_.match(queries[index].text), verdict);
      deliver(index, std::move(verdict));
    });
  }

 private:
  // The grounds are the rules' wherever one speaks for the label.
  void heed(std::vector<RuleMatch> matches, Verdict& verdict) const {
    if (matches.empty()) return;
    Verdict both = likeliest_verdict(
        pooled(label_chances(matches, rules_.calibration(), labels_), verdict.probabilities));
    Verdict of_rules = weigh(matches, {});
    if (of_rules.label != both.label) {
      std::erase_if(matches, [&](const RuleMatch& one) { return one.rule->verdict != both.label; });
      if (!matches.empty()) of_rules = weigh(matches, {});
    }
    if (!matches.empty()) {
      verdict.explanation = std::move(of_rules.explanation);
      verdict.citations = std::move(of_rules.citations);
    } else if (verdict.label != both.label) {
      verdict.explanation = "the rules and the nearest cases disagree";
    }
    verdict.label = std::move(both.label);
    verdict.confidence = both.confidence;
    verdict.probabilities = std::move(both.probabilities);
  }

  std::vector<std::string> labels_;
  RuleSet rules_;
  std::unique_ptr<Classifier> knn_;
};

}  // namespace

Kind hybrid_kind() {
  Kind knn = knn_kind();
  std::erase(knn.settings, "model");
  return {
      .name = "hybrid",
      .usage = "hybrid[:EMBEDDER]        the task's rules and knn together",
      .settings = std::move(knn.settings),
      .make =
          [](const Spec& spec, const Context& context) {
            if (context.task.takes_sets())
              throw spec.error("it gives one label a case", {"use regex or knn"});
            return std::make_unique<Hybrid>(spec, context);
          },
      .defaults = [](const Task& task) -> std::vector<std::string> {
        if (!task.rules || task.takes_sets()) return {};
        return {"hybrid:lexical"};
      },
      .idle_setting = std::move(knn.idle_setting),
  };
}

}  // namespace assay
