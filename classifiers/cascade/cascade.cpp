#include "classifiers/cascade/cascade.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "classifiers/usage.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr const char* example = "for example: -c cascade:regex+knn:lexical,threshold=0.8";

struct Stage {
  Spec spec;
  std::unique_ptr<Classifier> classifier;
  double threshold = 0;
};

// What the stages so far have spent on a case.
struct Spent {
  Usage usage;
  std::optional<double> seconds;
  std::vector<std::string> repaired;
};

void add_spent(const Spent& spent, Verdict& verdict) {
  verdict.usage += spent.usage;
  if (spent.seconds) verdict.seconds = *spent.seconds + verdict.seconds.value_or(0);
  verdict.repaired.insert(verdict.repaired.begin(), spent.repaired.begin(), spent.repaired.end());
}

// One for each stage but the last. A single number serves them all.
std::vector<double> thresholds_of(const Spec& spec) {
  const std::size_t wanted = spec.stages.size() - 1;
  const std::string given = spec.text("threshold").value_or("0");
  std::vector<double> thresholds;
  for (const std::string_view part : split(given, '+')) {
    const std::optional<double> number = parse_number(trim(part));
    if (!number || *number < 0 || *number > 1) {
      throw spec.error(fmt::format("the threshold \"{}\" must be a number from 0 to 1", part));
    }
    thresholds.push_back(*number);
  }
  if (thresholds.size() == 1) return std::vector(wanted, thresholds.front());
  if (thresholds.size() != wanted) {
    throw spec.error(fmt::format("it has {} and {}", counted(spec.stages.size(), "stage"),
                                 counted(thresholds.size(), "threshold")),
                     {"give one for each stage but the last"});
  }
  return thresholds;
}

class Cascade : public Classifier {
 public:
  Cascade(const Spec& spec, const Context& context, const Registry& registry)
      : name_(spec.name), context_(context) {
    if (spec.stages.empty()) throw spec.error("it has no stages", {example});
    std::vector<double> thresholds = thresholds_of(spec);
    thresholds.push_back(0);
    for (const Spec& stage : spec.stages) {
      stages_.push_back({stage, registry.make(stage, context), thresholds[stages_.size()]});
    }
  }

  Identity identity() const override {
    return by_stage([](const Stage& stage) {
      Identity identity = stage.classifier->identity();
      identity["spec"] = to_string(stage.spec);
      return identity;
    });
  }

  Identity findings() const override {
    return by_stage([](const Stage& stage) { return stage.classifier->findings(); });
  }

  bool learns() const override {
    return std::ranges::any_of(stages_, &Classifier::learns, &Stage::classifier);
  }

  bool is_free() const override {
    return std::ranges::all_of(stages_, &Classifier::is_free, &Stage::classifier);
  }

  bool retrains_for_free() const override {
    return std::ranges::all_of(stages_, &Classifier::retrains_for_free, &Stage::classifier);
  }

  // With what was spent on the cases that a stop left between two stages.
  Usage take_overhead() override {
    Usage overhead;
    for (const Stage& stage : stages_) overhead += stage.classifier->take_overhead();
    for (const std::optional<Spent>& spent : std::exchange(passed_on_, {})) {
      if (spent) overhead += paid_in_vain(spent->usage);
    }
    return overhead;
  }

  bool was_trained_on(const Query& query) const override {
    return std::ranges::any_of(
        stages_, [&](const Stage& stage) { return stage.classifier->was_trained_on(query); });
  }

  void foresee(std::span<const Query> queries) override {
    for (const Stage& stage : stages_) stage.classifier->foresee(queries);
  }

  void train(std::span<const Example> examples) override {
    for (const Stage& stage : stages_) {
      if (stage.classifier->learns()) stage.classifier->train(examples);
    }
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    std::vector<std::size_t> waiting(queries.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    passed_on_.assign(queries.size(), Spent{});
    for (const Stage& stage : stages_) {
      if (waiting.empty()) break;
      std::vector<Query> asked;
      asked.reserve(waiting.size());
      for (const std::size_t index : waiting) asked.push_back(queries[index]);
      stage.classifier->classify(asked, [&](std::size_t at, Verdict verdict) {
        std::optional<Spent>& spent = passed_on_[waiting[at]];
        if (spent) add_spent(*spent, verdict);
        // A stage that was never reached has not declined the case, and is asked again on resuming.
        const bool unreached = verdict.error && verdict.error->kind == transport_failure;
        if (&stage == &stages_.back() || unreached || is_sure(verdict, stage)) {
          spent.reset();
          verdict.answered_by = stage.spec.name;
          deliver(waiting[at], std::move(verdict));
          return;
        }
        if (verdict.error) warn_of(*verdict.error, stage);
        spent = Spent{verdict.usage, verdict.seconds, std::move(verdict.repaired)};
      });
      std::erase_if(waiting, [&](std::size_t index) { return !passed_on_[index]; });
    }
  }

  // Which cases are passed on shows only by asking, so this is the most that it can take.
  std::optional<Forecast> forecast(std::span<const Query> queries) override {
    std::optional<Forecast> whole;
    for (const Stage& stage : stages_) {
      const std::optional<Forecast> part = stage.classifier->forecast(queries);
      if (!part) continue;
      if (!whole) whole.emplace();
      if (whole->first_prompt.empty()) whole->first_prompt = part->first_prompt;
      whole->usage += part->usage;
    }
    if (whole) {
      context_.notify(
          fmt::format("{}: the forecast is for every case reaching every stage", name_));
    }
    return whole;
  }

 private:
  // A verdict that the task's floor would turn into an abstention is one already.
  bool is_sure(const Verdict& verdict, const Stage& stage) const {
    const Task& task = context_.task;
    if (verdict.error || !verdict.label || verdict.label == task.abstain) return false;
    return verdict.confidence.value_or(1) >=
           std::max({stage.threshold, task.min_confidence, verdict.floor});
  }

  void warn_of(const Failure& failure, const Stage& stage) const {
    context_.notify(fmt::format(R"({}: stage "{}" failed on some cases ({}); they were passed on)",
                                name_, stage.spec.name, failure.kind));
  }

  Identity by_stage(const std::function<Identity(const Stage&)>& facts_of) const {
    Identity all;
    for (std::size_t at = 0; at < stages_.size(); ++at) {
      for (const auto& [key, value] : facts_of(stages_[at])) {
        all[fmt::format("stage{}.{}", at + 1, key)] = value;
      }
    }
    return all;
  }

  std::string name_;
  const Context& context_;
  std::vector<Stage> stages_;
  std::vector<std::optional<Spent>> passed_on_;
};

}  // namespace

Kind cascade_kind() {
  return {
      .name = "cascade",
      .usage = "cascade:CHEAP+DEAR       the first, then the next if it is under threshold=X",
      .settings = {"threshold"},
      .compose =
          [](const Spec& spec, const Context& context, const Registry& registry) {
            return std::make_unique<Cascade>(spec, context, registry);
          },
  };
}

}  // namespace assay
