#include "harness/run/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "corpus/formats/write_corpus.h"
#include "corpus/label_sets.h"
#include "corpus/tools/leaks.h"
#include "corpus/tools/prepare.h"
#include "harness/run/split_by.h"
#include "support/error.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t default_folds = 5;

Cases cases_in(const Corpus& corpus, Split split) {
  Cases cases;
  for (const Case& item : corpus.cases) {
    if (item.split == split) cases.push_back(&item);
  }
  return cases;
}

std::optional<Split> split_to_score(const Corpus& corpus, std::optional<Split> asked) {
  if (asked) return asked;
  for (const Split split : {Split::test, Split::validation}) {
    if (!cases_in(corpus, split).empty()) return split;
  }
  return std::nullopt;
}

void cross_validate(Plan& plan, const Copies& copies, const PlanOptions& options) {
  const std::vector<Cases> parts = stratified_folds(
      plan.scored, options.folds.value_or(default_folds), options.seed, std::cref(copies));
  if (parts.size() < 2) return;
  const Cases in_order = shuffled(plan.scored, options.seed);
  for (const Cases& part : parts) {
    const std::unordered_set<const Case*> held_out(part.begin(), part.end());
    Fold& fold = plan.folds.emplace_back(Fold{.training = in_order, .held_out = part});
    std::erase_if(fold.training, [&](const Case* item) { return held_out.contains(item); });
  }
  const bool grouped =
      std::ranges::any_of(plan.scored, [](const Case* item) { return !item->group.empty(); });
  plan.training =
      fmt::format("{} stratified folds{}", parts.size(), grouped ? " that keep groups whole" : "");
}

// With no training side of its own, the scored cases learn from each other.
void split_by_column(Plan& plan, const Cases& training, const PlanOptions& options) {
  const Cases pool = shuffled(training.empty() ? plan.scored : training, options.seed);
  if (options.split_by != "time") {
    plan.folds = folds_by_slice(plan.scored, pool, options.split_by);
    plan.training =
        fmt::format("all but one {} at a time, of {}", options.split_by, plan.folds.size());
    return;
  }
  const std::size_t periods = options.folds.value_or(1);
  const double share = !training.empty() ? 1
                       : options.folds   ? periods / (periods + 1.0)
                                         : options.holdout;
  plan.folds = folds_by_time(plan.scored, pool, share, periods);
  plan.scored.clear();
  for (const Fold& fold : plan.folds) {
    plan.scored.insert(plan.scored.end(), fold.held_out.begin(), fold.held_out.end());
  }
  if (plan.scored_on == "all") plan.scored_on = "newest";
  plan.training = plan.folds.size() == 1
                      ? counted(plan.folds.front().training.size(), "earlier case")
                      : fmt::format("the past of each of {} periods", plan.folds.size());
}

bool scores_its_training_cases(const Fold& fold) {
  std::unordered_map<std::string_view, std::string_view> text_of_id;
  for (const Case* item : fold.training) text_of_id.emplace(item->id, item->text);
  return std::ranges::all_of(fold.held_out, [&](const Case* item) {
    const auto twin = text_of_id.find(item->id);
    return twin != text_of_id.end() && twin->second == item->text;
  });
}

// Only where copies are the cause: a corpus may be as small as its owner likes.
std::optional<Error> too_few_units(const Cases& before, const Cases& left, const Copies& copies) {
  constexpr std::size_t fewest_units = 10;

  const std::size_t units = inseparable_sets(left, std::cref(copies)).size();
  if (units >= std::max(fewest_units, 2 * labels_among(before).size()) ||
      2 * units >= inseparable_sets(before, std::identity()).size()) {
    return std::nullopt;
  }
  return Error(fmt::format("too few cases are left to learn from: of {}, {} remain once copies and "
                           "leaks are set aside",
                           with_commas(before.size()), with_commas(units)),
               {"`assay corpus audit` shows the copies; add cases that differ",
                "--keep-leaks learns from copies, which flatters the score"});
}

// Failures really recur, so a split by time keeps its repeats.
bool removes_leaks(const PlanOptions& options) {
  return options.split_by != "time" && !options.keep_leaks;
}

// Folds made by `cross_validate` have no leaks, and pass through unchanged.
void remove_leaks(Plan& plan, const Cases& pool, const Copies& copies) {
  std::unordered_set<const Case*> left_out;
  if (!plan.obstacle) plan.obstacle = too_few_units(pool, pool, copies);
  for (Fold& fold : plan.folds) {
    const Cases before = fold.training;
    const Cases leaks = copies.remove_leaks(fold.training, fold.held_out);
    left_out.insert(leaks.begin(), leaks.end());
    if (!plan.obstacle && !leaks.empty())
      plan.obstacle = too_few_units(before, fold.training, copies);
  }
  plan.copies.left_out = left_out.size();
}

}  // namespace

std::string split_name(Split split) {
  constexpr std::array names{"none", "train", "validation", "test"};
  return names.at(static_cast<std::size_t>(split));
}

Cases training_side(const Corpus& corpus) {
  Cases cases = cases_in(corpus, Split::train);
  const Cases unassigned = cases_in(corpus, Split::none);
  cases.insert(cases.end(), unassigned.begin(), unassigned.end());
  return cases;
}

Plan make_plan(const Corpus& corpus, const Corpus* train, const PlanOptions& options) {
  const std::optional<Split> split = split_to_score(corpus, options.on);
  const bool scores_training_side = !split || split == Split::train;
  if (split && cases_in(corpus, *split).empty()) {
    throw Error(Place{corpus.name}, fmt::format("there is no {} split", split_name(*split)),
                {"mark cases with a \"split\" column, or leave out --on"});
  }
  Plan plan{.scored = scores_training_side ? training_side(corpus) : cases_in(corpus, *split),
            .scored_on = split ? split_name(*split) : "all"};

  Cases& training = plan.pool;
  if (train != nullptr) {
    training = training_side(*train);
    if (training.empty()) {
      throw Error(Place{train->name}, "it has only test and validation cases",
                  {"those are never trained on; give --train a corpus with training cases"});
    }
  } else if (!scores_training_side) {
    training = training_side(corpus);
  }
  // Of the scored cases alone, so that a run's units do not depend on what is learnt from.
  const Copies copies = options.keep_leaks ? Copies() : Copies(plan.scored);
  // Held-out cases learn from each other only if the user asks for that.
  const bool may_fold = scores_training_side || options.folds;
  if (!options.split_by.empty() && (!training.empty() || split != Split::validation)) {
    split_by_column(plan, training, options);
  } else if (!training.empty()) {
    plan.folds.push_back({shuffled(training, options.seed), plan.scored});
  } else if (may_fold) {
    cross_validate(plan, copies, options);
  }
  if (plan.folds.size() == 1 && scores_its_training_cases(plan.folds.front())) {
    plan.obstacle =
        Error("every scored case is also a training case, so the score would mean nothing",
              {"leave out --train to cross-validate, or train on other cases"});
  }
  plan.groups = copies.groups_within(plan.scored);
  plan.copies.scored = plan.groups.size();
  if (training.empty() && removes_leaks(options) && (may_fold || !plan.folds.empty())) {
    remove_leaks(plan, plan.scored, copies);
  }
  plan.pool_name = train != nullptr ? "the training corpus" : "the train split";
  if (plan.folds.empty() && !may_fold) {
    plan.obstacle =
        Error(fmt::format("{} has only held-out cases, which are not trained on", corpus.name),
              {"name training cases with --train, or cross-validate on these with --folds 5"});
    plan.lacks_training = true;
  }
  return plan;
}

void ready_pool(Plan& plan, const PlanOptions& options) {
  const Cases pool = std::exchange(plan.pool, {});
  if (pool.empty()) return;
  if (removes_leaks(options)) {
    Cases all = plan.scored;
    all.insert(all.end(), pool.begin(), pool.end());
    const Copies copies(std::move(all));
    remove_leaks(plan, pool, copies);
    plan.groups.merge(
        copies.groups_within(plan.folds.size() == 1 ? plan.folds.front().training : pool));
  }
  if (plan.training.empty()) {
    plan.training = fmt::format("{} of {}", counted(plan.folds.front().training.size(), "case"),
                                plan.pool_name);
  }
}

Cases ready_training_side(Corpus& corpus, bool keep_leaks) {
  Cases training = training_side(corpus);
  if (keep_leaks) return training;
  Cases held_out = cases_in(corpus, Split::test);
  std::ranges::copy(cases_in(corpus, Split::validation), std::back_inserter(held_out));
  const Copies copies(every_case(corpus));
  const Cases before = training;
  if (!copies.remove_leaks(training, held_out).empty()) {
    if (const std::optional<Error> few = too_few_units(before, training, copies)) throw Error(*few);
  }
  regroup(corpus, copies.groups_within(training));
  return training;
}

std::optional<std::string> check_for_untrained_labels(const Plan& plan, const Task& task) {
  std::map<std::string, std::size_t> untrained;
  for (const Case* item : plan.scored) {
    for (const std::string& label : members_of(item->label)) ++untrained[label];
  }
  if (task.abstain) untrained.erase(*task.abstain);
  for (const Fold& fold : plan.folds) {
    for (const std::string& label : labels_among(fold.training)) untrained.erase(label);
  }
  if (untrained.empty()) return std::nullopt;
  std::vector<std::string> labels;
  std::size_t cases = 0;
  for (const auto& [label, count] : untrained) {
    labels.emplace_back(label);
    cases += count;
  }
  if (task.takes_sets())
    return "training lacks these labels, so they cannot be found: " + join_some(labels, 3);
  const auto commonest =
      std::ranges::max_element(untrained, {}, [](const auto& at) { return at.second; });
  return fmt::format(
      "training lacks the label of {} of {} ({}), so they cannot be got right; if one means \"out "
      "of scope\", give --abstain {}",
      with_commas(cases), counted(plan.scored.size(), "scored case"), join_some(labels, 3),
      shell_word(commonest->first));
}

std::optional<std::string> check_for_leaks(const Plan& plan) {
  if (plan.folds.size() != 1) return std::nullopt;
  const Fold& fold = plan.folds.front();
  Cases cases = fold.training;
  cases.insert(cases.end(), fold.held_out.begin(), fold.held_out.end());
  const auto held_out = cases.begin() + std::ssize(fold.training);
  std::ranges::sort(cases.begin(), held_out, {}, &Case::id);
  std::ranges::sort(held_out, cases.end(), {}, &Case::id);
  std::vector<std::uint8_t> sides(fold.training.size(), 0);
  sides.resize(cases.size(), 1);

  std::vector<std::string> leaked;
  for (const Leak& leak : find_leaks(Likeness(cases, default_similarity), sides)) {
    leaked.push_back(cases[leak.held_out]->id);
  }
  if (leaked.empty()) return std::nullopt;
  return fmt::format(
      "leak: {} of {} share a text, nearly a text, or a group with the training side ({}); "
      "`assay corpus audit` shows them",
      with_commas(leaked.size()), counted(fold.held_out.size(), "scored case"),
      join_some(leaked, 3));
}

}  // namespace assay
