#include "harness/import/relabelling.h"

#include <algorithm>
#include <set>

#include "harness/metrics/outcomes.h"

namespace assay {
namespace {

class RelabellingSink final : public PredictionSink {
 public:
  RelabellingSink(std::unique_ptr<PredictionSink> sink, const Relabelling& relabelling,
                  const LabelOptions& labels)
      : sink_(std::move(sink)), relabelling_(relabelling), labels_(labels) {
    for (const auto& entry : relabelling.reading.labels().gold)
      gold_keys_.insert(label_key(entry.second));
  }

  void start() override { sink_->start(); }
  void finish() override { sink_->finish(); }

  void add(const Prediction& prediction, std::size_t line) override {
    row_ = prediction;
    row_.label = relabelling_.reading.gold(row_.label);
    if (row_.label.empty()) return;
    for (std::string* answer : {&row_.predicted, &row_.raw_predicted}) {
      if (answer->empty() || *answer == abstain_column || *answer == error_column) continue;
      *answer = relabelling_.reading.answer(*answer);
      if (answer->empty()) *answer = abstain_column;
    }
    // Labels that become one have the sum of their chances.
    row_.probabilities.clear();
    for (const auto& [name, chance] : prediction.probabilities) {
      const std::string& label = label_of_chance(name);
      const auto same =
          label == name && !labels_.maps_any()
              ? row_.probabilities.end()
              : std::ranges::find(row_.probabilities, label, &Probabilities::value_type::first);
      if (same == row_.probabilities.end()) {
        row_.probabilities.emplace_back(label, chance);
      } else {
        same->second = std::min(1.0, same->second + chance);
        if (row_.confidence && label == row_.predicted) row_.confidence = same->second;
      }
    }
    sink_->add(row_, line);
  }

 private:
  const std::string& label_of_chance(const std::string& name) {
    const auto [known, is_new] = of_chances_.try_emplace(name);
    if (!is_new) return known->second;
    known->second = labels_.mapped_answer(name);
    if (!gold_keys_.contains(label_key(known->second)))
      known->second = mapped_label(relabelling_.names, name).value_or(known->second);
    return known->second;
  }

  std::unique_ptr<PredictionSink> sink_;
  const Relabelling& relabelling_;
  const LabelOptions& labels_;
  std::set<std::string> gold_keys_;
  std::unordered_map<std::string, std::string> of_chances_;
  Prediction row_;
};

}  // namespace

std::unique_ptr<PredictionSink> relabelled(std::unique_ptr<PredictionSink> sink,
                                           const PredictionFileOptions& options) {
  if (!options.relabelling) return sink;
  return std::make_unique<RelabellingSink>(std::move(sink), *options.relabelling, options.labels);
}

}  // namespace assay
