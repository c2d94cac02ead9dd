#include "harness/audit/audit.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "corpus/label_sets.h"
#include "harness/run/plan.h"
#include "harness/run/reading.h"
#include "support/disjoint_sets.h"
#include "support/hash.h"

namespace assay {
namespace {

Cases in_order_of_ids(Cases cases) {
  std::ranges::sort(cases, {}, &Case::id);
  return cases;
}

Cases cases_of(const Corpus& corpus) {
  Cases cases;
  for (const Case& item : corpus.cases) cases.push_back(&item);
  return in_order_of_ids(std::move(cases));
}

// Ids are unique only within a corpus.
void tell_ids_apart(const Corpus& corpus, Corpus& train) {
  std::unordered_set<std::string_view> ids;
  for (const Case& item : corpus.cases) ids.insert(item.id);
  for (Case& item : train.cases) {
    if (ids.contains(item.id)) item.id.insert(0, "train:");
  }
}

CasePaths read_corpora(const AuditOptions& options, Context& context, Audit& audit) {
  if (!options.task.empty()) context.task = load_task(options.task, context.limits);
  const ReadOptions reading = reading_in(context, options.reading);
  audit.corpus = std::make_unique<Corpus>(open_corpus(options.corpus, reading));
  std::vector<std::string> labels = labels_of(*audit.corpus);
  if (!options.train.empty()) {
    audit.train = std::make_unique<Corpus>(open_corpus(options.train, for_another_corpus(reading)));
    std::ranges::copy(labels_of(*audit.train), std::back_inserter(labels));
    tell_ids_apart(*audit.corpus, *audit.train);
  }
  if (options.task.empty()) context.task = task_for_labels(labels);
  adopt_scheme(context.task, *audit.corpus);
  if (audit.train) adopt_scheme(context.task, *audit.train);
  CasePaths paths;
  for (const Case& item : audit.corpus->cases) {
    if (!item.file.empty()) paths.emplace(&item, item.file.generic_string());
  }
  const std::size_t threads = context.jobs;
  prepare_texts(*audit.corpus, context.task, context.limits, threads);
  if (audit.train) prepare_texts(*audit.train, context.task, context.limits, threads);
  return paths;
}

// Training is 0, validation 1 and test 2. The corpus's `own` cases come first in `all`.
std::vector<std::uint8_t> sides_of(const Cases& all, std::size_t own) {
  std::vector<std::uint8_t> sides(all.size());
  bool holds_out = false;
  for (std::size_t at = 0; at < own; ++at) {
    if (all[at]->split == Split::validation) sides[at] = 1;
    if (all[at]->split == Split::test) sides[at] = 2;
    holds_out = holds_out || sides[at] > 0;
  }
  if (!holds_out && own < all.size()) std::fill_n(sides.begin(), own, 2);
  return sides;
}

// The sets of two or more among the first `count` cases. A kind is the number of a case.
std::vector<Cases> sets_by(const Cases& cases, std::size_t count,
                           const std::function<std::size_t(std::size_t)>& kind_of) {
  std::vector<Cases> sets(cases.size());
  for (std::size_t at = 0; at < count; ++at) sets[kind_of(at)].push_back(cases[at]);
  std::erase_if(sets, [](const Cases& set) { return set.size() < 2; });
  return sets;
}

bool has_two_labels(const Cases& set) {
  return std::ranges::any_of(set,
                             [&](const Case* item) { return item->label != set.front()->label; });
}

// With other features, one text may rightly have another label.
void add_conflicts(const Cases& same_text, std::vector<Cases>& conflicts) {
  std::map<Features, Cases> by_features;
  for (const Case* item : same_text) by_features[item->features].push_back(item);
  for (auto& [features, set] : by_features) {
    if (has_two_labels(set)) conflicts.push_back(std::move(set));
  }
}

void find_duplicates(const Likeness& likeness, const std::vector<std::size_t>& clusters,
                     Audit& audit) {
  const std::size_t own = audit.corpus->cases.size();
  const Cases& cases = likeness.cases();
  audit.exact_duplicates =
      sets_by(cases, own, [&](std::size_t at) { return likeness.same_text(at); });
  for (const Cases& set : audit.exact_duplicates) add_conflicts(set, audit.conflicts);
  std::unordered_map<const Case*, std::size_t> conflict_size;
  for (const Cases& set : audit.conflicts) conflict_size[set.front()] = set.size();

  for (Cases& set : sets_by(cases, own, [&](std::size_t at) { return clusters[at]; })) {
    if (is_one_group(set)) continue;
    if (has_two_labels(set) && conflict_size[set.front()] != set.size())
      audit.near_conflicts.push_back(set);
    audit.duplicates.push_back(std::move(set));
  }
  // A copy is no variation, so it is listed even within a group.
  std::unordered_set<const Case*> listed;
  for (const Cases& set : audit.duplicates) listed.insert(set.begin(), set.end());
  for (const Cases& set : audit.exact_duplicates) {
    if (!listed.contains(set.front())) audit.duplicates.push_back(set);
  }
  for (std::size_t at = 0; at < own; ++at) {
    if (likeness.is_blank(at)) audit.empty.push_back(cases[at]);
  }
}

// Cases that are joined by groups and by duplicates.
DisjointSets families_of(const Cases& cases, const std::vector<std::size_t>& clusters) {
  DisjointSets families(cases.size());
  std::unordered_map<std::string_view, std::size_t> first_in_group;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    families.join(at, clusters[at]);
    if (cases[at]->group.empty()) continue;
    families.join(at, first_in_group.try_emplace(cases[at]->group, at).first->second);
  }
  return families;
}

void add_leaks(const Likeness& likeness, std::span<const std::uint8_t> sides, DisjointSets families,
               Audit& audit) {
  const Cases& cases = likeness.cases();
  const std::vector<Leak> leaks = find_leaks(likeness, sides);
  for (const Leak& leak : leaks) {
    families.join(leak.held_out, leak.source);
    audit.leaked.push_back({cases[leak.held_out], cases[leak.source], leak.by,
                            likeness.similarity(leak.held_out, leak.source)});
  }
  std::ranges::stable_sort(audit.leaked, std::greater{}, &LeakedCase::similarity);
  std::vector<bool> leaky(cases.size());
  for (const Leak& leak : leaks) leaky[families.first_of(leak.held_out)] = true;
  audit.leaks = sets_by(cases, cases.size(), [&](std::size_t at) {
    return leaky[families.first_of(at)] ? families.first_of(at) : at;
  });
  for (Cases& set : audit.leaks) set = in_order_of_ids(std::move(set));
}

// One case for each label of each family, drawn by its id.
Cases independent_cases(const Cases& own, DisjointSets& families) {
  std::vector<std::size_t> sizes(own.size());
  for (std::size_t at = 0; at < own.size(); ++at) ++sizes[families.first_of(at)];
  Cases cases;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> places;
  for (std::size_t at = 0; at < own.size(); ++at) {
    const std::size_t family = families.first_of(at);
    std::size_t place = cases.size();
    if (sizes[family] > 1)
      place = places.try_emplace({family, own[at]->label}, place).first->second;
    if (place == cases.size()) cases.push_back(own[at]);
    if (stable_hash(own[at]->id) < stable_hash(cases[place]->id)) cases[place] = own[at];
  }
  return cases;
}

void count_labels(const Cases& own, Audit& audit) {
  std::set<std::pair<std::string, std::string_view>> groups;
  for (const Case* item : own) {
    for (const std::string& label : members_of(item->label)) {
      LabelBalance& balance = audit.labels[label];
      ++balance.cases;
      ++balance.by_split.at(static_cast<std::size_t>(item->split));
      if (item->group.empty() || groups.emplace(label, item->group).second) ++balance.units;
    }
  }
}

// By the plan that `eval` would follow.
void judge_the_plan(const AuditOptions& options, Audit& audit) {
  const Plan plan = make_plan(*audit.corpus, audit.train.get(), {.folds = 2, .keep_leaks = true});
  audit.precision = precision_of(plan.scored, plan.scored_on, options.precision);
  if (plan.folds.size() != 1) return;
  const std::vector<std::string> trained = labels_among(plan.folds.front().training);
  const std::vector<std::string> scored = labels_among(plan.scored);
  std::ranges::set_difference(scored, trained, std::back_inserter(audit.untrained_labels));
  std::ranges::set_difference(trained, scored, std::back_inserter(audit.unscored_labels));
}

}  // namespace

bool is_one_group(const Cases& cases) {
  return std::ranges::all_of(cases, [&](const Case* item) {
    return !item->group.empty() && item->group == cases.front()->group;
  });
}

Audit audit_corpus(const AuditOptions& options, const Registry& registry, Context context) {
  Audit audit{.similarity = options.similarity};
  const CasePaths paths = read_corpora(options, context, audit);
  const Cases own = cases_of(*audit.corpus);
  count_labels(own, audit);
  judge_the_plan(options, audit);
  if (!options.predictions.empty()) {
    audit.label_check =
        check_labels(read_opinions(*audit.corpus, options.predictions, context), options.suspects);
  } else if (options.classifier) {
    audit.label_check = check_labels(
        ask_opinions(own, *options.classifier, options.folds, registry, context), options.suspects);
  }

  Cases all = own;
  if (audit.train)
    std::ranges::copy(in_order_of_ids(training_side(*audit.train)), std::back_inserter(all));
  const std::vector<std::uint8_t> sides = sides_of(all, own.size());
  audit.has_sides = std::ranges::min(sides) != std::ranges::max(sides);
  const Likeness likeness(all, options.similarity);
  audit.are_logs = likeness.are_logs();
  const std::vector<std::size_t> clusters = likeness.clusters();
  find_duplicates(likeness, clusters, audit);
  DisjointSets families = families_of(all, clusters);
  add_leaks(likeness, sides, families, audit);
  audit.giveaways = find_giveaways(independent_cases(own, families), paths, audit.are_logs);
  return audit;
}

}  // namespace assay
