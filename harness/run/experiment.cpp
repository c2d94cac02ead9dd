#include "harness/run/experiment.h"

#include <algorithm>
#include <utility>

#include "corpus/label_sets.h"
#include "harness/run/predict.h"
#include "harness/run/stored_models.h"
#include "harness/score/summary.h"
#include "support/hash.h"
#include "support/version.h"

namespace assay {
namespace {

CorpusStamp stamp_of(const Corpus& corpus) {
  return {corpus.name,       corpus_hash(corpus), corpus.cases.size(),
          corpus.unlabelled, corpus.folder,       corpus.ties};
}

std::string hash_of_ids(Cases cases) {
  std::ranges::sort(cases, {}, &Case::id);
  Sha256 hash;
  for (const Case* item : cases) hash.add_field(item->id);
  return hash.finish();
}

}  // namespace

Experiment::Experiment(Job job, ExperimentOptions given, const Registry& registry, Context context)
    : options_(std::move(given)),
      context_(std::move(context)),
      classifiers_(std::move(job.classifiers)),
      corpus_(std::move(job.corpus)),
      train_(std::move(job.train)) {
  const ExperimentOptions& options = options_;
  if (options.draws && options.per_label.empty())
    throw Error("--draws needs --per-label", {"give the size of a draw, such as --per-label 8"});
  if (options.learning_curve && !options.per_label.empty())
    throw Error("--per-label draws its own learning curves", {"leave out --learning-curve"});
  std::vector<std::string> labels = labels_of(corpus_);
  if (train_) std::ranges::copy(labels_of(*train_), std::back_inserter(labels));
  const std::optional<Task> of_model = registry.stored_task(classifiers_);
  context_.task = job.task   ? std::move(*job.task)
                  : of_model ? task_for_model(*of_model, labels)
                             : task_for_labels(labels);
  adopt_other_names(context_.task, corpus_.other_names);
  adopt_scheme(context_.task, corpus_);
  if (train_) adopt_scheme(context_.task, *train_);
  set_abstention(context_.task, {options.abstain, options.min_confidence}, false);
  prepare_texts(corpus_, context_.task, context_.limits, context_.jobs);
  if (train_) prepare_texts(*train_, context_.task, context_.limits, context_.jobs);
  if (!options.positive.empty()) check_positive(options.positive, labels_of(corpus_));
  options_.plan.seed = context_.seed;
  plan_ = make_plan(corpus_, train_ ? &*train_ : nullptr, options_.plan);
  const Task& task = context_.task;
  record_ = {.version = std::string(version()),
             .corpus = stamp_of(corpus_),
             .task = {task.name, task.origin, task_hash(task), task.abstain, task.scheme},
             .settings = {.seed = context_.seed,
                          .repeats = options.repeats,
                          .min_confidence = task.min_confidence,
                          .scored_on = plan_.scored_on,
                          .subset = describe_filters(options.selection),
                          .shard = options.shard,
                          .cache = context_.use_cache,
                          .keep_leaks = options.plan.keep_leaks},
             .commit = current_commit()};
  record_.copies.scored = plan_.copies.scored;
  choose_cases(options);
  // In their own order, so that the one which some classifiers go without is the last.
  for (const std::string& name : perturbation_names()) {
    if (std::ranges::count(options.perturb, name) == 0) continue;
    record_.settings.perturb.push_back(name);
    for (const Case* item : asked_)
      variants_[item].push_back(variant_of(*item, name, task, context_.seed));
  }
}

std::vector<Question> Experiment::questions(const Cases& cases, const RunRecord& record) const {
  std::vector<Question> all = questions_about(cases, repeats());
  if (const std::size_t count = record.settings.perturb.size(); count > 0) {
    for (Question& question : all)
      question.variants = std::span(variants_.at(question.item)).first(count);
  }
  return all;
}

void Experiment::join_copies() {
  regroup(corpus_, plan_.groups);
  if (train_) regroup(*train_, plan_.groups);
}

void Experiment::choose_cases(const ExperimentOptions& options) {
  asked_ = filter_cases(plan_.scored, options.selection, context_.limits);
  if (const std::optional<std::size_t> limit = options.selection.limit;
      limit && *limit < asked_.size()) {
    for (const Case* item : asked_) {
      for (const std::string& label : members_of(item->label)) ++record_.sampled_from[label];
    }
    asked_ = proportional_sample(asked_, *limit, context_.seed);
    record_.settings.limit = limit;
  }
  record_.cases_hash = hash_of_ids(asked_);
  const auto is_weighed = [](const Case* item) { return item->weight.has_value(); };
  if (const auto bare = std::ranges::find_if_not(asked_, is_weighed);
      bare != asked_.end() && std::ranges::any_of(asked_, is_weighed))
    throw Error(Place{corpus_.name},
                fmt::format("case \"{}\" has no weight, though others have", (*bare)->id),
                {"give it one, or ignore them with --unweighted"});
  if (options.shard) {
    std::erase_if(asked_, [&](const Case* item) { return !in_shard(*item, *options.shard); });
  }
  std::ranges::sort(asked_);  // By address, which is the corpus's order.
  record_.rows = asked_.size() * options.repeats;
}

std::vector<Query> Experiment::all_queries() const {
  std::vector<Query> queries = queries_for(plan_.scored);
  for (const Case* item : variants_.empty() ? Cases() : asked_) {
    for (const Variant& variant : variants_.at(item))
      queries.push_back(variant.applied_to(query_for(*item)));
  }
  return queries;
}

std::vector<Fold> Experiment::folds(const Spec& spec, bool learns) {
  if (!learns) return {{.held_out = asked_}};
  ready_pool(plan_, options_.plan);
  if (plan_.obstacle) {
    const Error fault = spec.error(plan_.obstacle->what(), plan_.obstacle->hints());
    if (plan_.lacks_training) throw Unavailable(fault);
    throw Error(fault);
  }
  if (plan_.folds.empty()) {
    throw spec.error("it learns from cases, and there are none to spare",
                     {"folds need at least two cases that share no group and no text",
                      "or give it a training corpus with --train"});
  }
  std::vector<Fold> folds;
  for (const Fold& whole : plan_.folds) {
    Fold fold = whole;
    std::erase_if(fold.held_out,
                  [&](const Case* item) { return !std::ranges::binary_search(asked_, item); });
    if (!fold.held_out.empty()) folds.push_back(std::move(fold));
  }
  return folds;
}

RunRecord Experiment::record_for(const Spec& spec, const Classifier& classifier) const {
  RunRecord record = record_;
  record.classifier = spec.name;
  record.spec = to_string(spec);
  record.identity = classifier.identity();
  // Else a run that chose its own floor would be resumed as one with none.
  if (context_.task.states_floor && context_.task.min_confidence == 0 && context_.task.abstain) {
    record.identity["floor"] = "none";
  }
  record.free = classifier.is_free();
  if (!classifier.lists_labels() &&
      std::erase(record.settings.perturb, label_order_perturbation) > 0) {
    context_.inform(
        spec.name +
        " goes without label-order, which needs a prompt with {{labels}} or a line for each label");
  }
  if (classifier.learns()) {
    record.settings.training = plan_.training;
    if (train_) record.train = stamp_of(*train_);
    record.copies = plan_.copies;
    record.copies.by_time = options_.plan.split_by == "time";
    if (const auto leak = options_.plan.keep_leaks ? check_for_leaks(plan_) : std::nullopt) {
      record.warnings.push_back(*leak);
    }
    if (const auto lack = check_for_untrained_labels(plan_, context_.task)) {
      record.warnings.push_back(*lack);
    }
  }
  if (classifier.was_trained_elsewhere() &&
      (plan_.scored_on == "all" || plan_.scored_on == "train")) {
    record.warnings.push_back(
        spec.name +
        " is scored on cases that are no test split; if it was tuned on any of "
        "them, its score is too high");
  }
  if (const auto leak = check_model_for_leaks(
          spec, classifier, asked_, options_.plan.keep_leaks || options_.plan.split_by == "time")) {
    record.warnings.push_back(*leak);
  }
  return record;
}

}  // namespace assay
