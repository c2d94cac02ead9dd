#include "harness/audit/opinions.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "corpus/label_sets.h"
#include "corpus/tools/copies.h"
#include "corpus/tools/prepare.h"
#include "harness/run/plan.h"
#include "harness/run/predict.h"
#include "harness/score/summary.h"
#include "support/text/text.h"

namespace assay {
namespace {

// The rival is the set with its most doubtful label added or taken out.
Opinion opinion_of_set(const Case& item, const Probabilities& probabilities) {
  const std::vector<std::string> members = members_of(item.label);
  Opinion opinion{.item = &item, .for_label = 1};
  for (const auto& [label, chance] : probabilities) {
    const bool is_there = std::ranges::binary_search(members, label);
    const double doubt = is_there ? 1 - chance : chance;
    if (doubt <= opinion.for_rival) continue;
    std::vector<std::string> rival = members;
    if (std::erase(rival, label) == 0) rival.push_back(label);
    opinion = {&item, 1 - doubt, label_set(std::move(rival)), doubt};
  }
  return opinion;
}

Opinion opinion_from(const Case& item, const Probabilities& probabilities) {
  if (is_label_set(item.label)) return opinion_of_set(item, probabilities);
  Opinion opinion{.item = &item};
  for (const auto& [label, chance] : probabilities) {
    if (label == item.label) {
      opinion.for_label = chance;
    } else if (chance > opinion.for_rival) {
      opinion.rival = label;
      opinion.for_rival = chance;
    }
  }
  return opinion;
}

std::vector<Fold> folds_over(const Cases& cases, std::size_t count, std::uint64_t seed) {
  const Cases in_order = shuffled(cases, seed);
  std::vector<Fold> folds;
  for (const Cases& part : stratified_folds(cases, count, seed, Copies(cases))) {
    const std::unordered_set<const Case*> held_out(part.begin(), part.end());
    Fold fold{.training = in_order, .held_out = part};
    std::erase_if(fold.training, [&](const Case* item) { return held_out.contains(item); });
    std::unordered_set<std::string_view> learnt;
    for (const Case* item : fold.training) learnt.insert(item->label);
    std::erase_if(fold.held_out, [&](const Case* item) {
      return !is_label_set(item->label) && !learnt.contains(item->label);
    });
    if (learnt.size() > 1 && !fold.held_out.empty()) folds.push_back(std::move(fold));
  }
  return folds;
}

// The rows of one case, summed.
struct RowSums {
  Probabilities sums;
  std::size_t rows = 0;

  void add(const std::string& label, double chance) {
    const auto known =
        rows == 0 ? sums.end() : std::ranges::find(sums, label, &Probabilities::value_type::first);
    (known == sums.end() ? sums.emplace_back(label, 0) : *known).second += chance;
  }
};

// Finds the corpus's spelling of a label. One that the corpus lacks stays as it is.
class CorpusSpellings {
 public:
  explicit CorpusSpellings(const Corpus& corpus) {
    for (const std::string& label : labels_of(corpus))
      by_key_[label_key(label)] = known_[label] = label;
  }

  const std::string& of(const std::string& label) {
    const auto [known, is_new] = known_.try_emplace(label, label);
    if (is_new && by_key_.contains(label_key(label))) known->second = by_key_[label_key(label)];
    return known->second;
  }

 private:
  std::unordered_map<std::string, std::string> known_;
  std::map<std::string, std::string> by_key_;
};

}  // namespace

Opinions ask_opinions(const Cases& cases, const Spec& spec, std::size_t folds,
                      const Registry& registry, const Context& context) {
  const std::unique_ptr<Classifier> classifier = registry.make(spec, context);
  const std::vector<Query> all_queries = queries_for(cases);
  classifier->foresee(all_queries);
  const bool learns = classifier->learns();
  const std::vector<Fold> parts =
      learns ? folds_over(cases, folds, context.seed) : std::vector<Fold>{{.held_out = cases}};
  Opinions opinions{.source = spec.name + (learns ? ", out of fold" : "")};
  if (parts.empty()) {
    opinions.why_none = "there are too few labels or different cases to learn from";
    return opinions;
  }
  if (std::ranges::any_of(all_queries,
                          [&](const Query& query) { return classifier->was_trained_on(query); })) {
    throw spec.error("its model learnt from these cases, so it would only repeat their labels",
                     {"leave out model= to train it on folds"});
  }
  std::size_t total = 0;
  for (const Fold& fold : parts) total += fold.held_out.size();
  std::atomic<std::size_t> done = 0;
  std::optional<Failure> failure;
  context.progress(spec.name, 0, total);
  for (const Fold& fold : parts) {
    const FittedClassifier fitted(*classifier, fold.training);
    std::vector<Opinion> answers(fold.held_out.size());
    std::vector<std::optional<Failure>> failures(fold.held_out.size());
    fitted.predict(questions_about(fold.held_out), context.task,
                   [&](std::size_t at, const Prediction& verdict) {
                     if (!verdict.probabilities.empty())
                       answers[at] = opinion_from(*fold.held_out[at], verdict.probabilities);
                     failures[at] = verdict.error;
                     context.progress(spec.name, ++done, total);
                   });
    for (std::size_t at = 0; at < answers.size(); ++at) {
      if (answers[at].item != nullptr) opinions.given.push_back(std::move(answers[at]));
      if (!failure) failure = failures[at];
    }
  }
  if (opinions.given.empty()) {
    throw spec.error(failure ? "it judged no case: " + failure->message
                             : "it gives no probabilities to rank labels by",
                     {"choose another, such as knn or knn:lexical, or pass --no-model"});
  }
  if (failure)
    context.notify(fmt::format("{} failed on some cases: {}", spec.name, failure->message));
  return opinions;
}

Opinions read_opinions(const Corpus& corpus, const Path& run, const Context& context) {
  const RunSource source = find_run(run);
  std::unordered_map<std::string_view, std::size_t> place_of_id;
  for (const Case& item : corpus.cases) place_of_id.emplace(item.id, place_of_id.size());
  CorpusSpellings spellings(corpus);
  std::vector<RowSums> cases(corpus.cases.size());
  std::size_t rows = 0;
  std::size_t strangers = 0;
  const auto take = [&](const Prediction& row, std::size_t line) {
    std::size_t at = rows++;
    if (!row.id.empty()) {
      const auto place = place_of_id.find(row.id);
      if (place == place_of_id.end()) {
        ++strangers;
        return;
      }
      at = place->second;
    } else if (at >= cases.size() || label_key(row.label) != label_key(corpus.cases[at].label)) {
      throw Error(Place{source.predictions.string(), line},
                  "this row has no id, and its label is not that of the corpus's case in its place",
                  {"give each row its case's id, or list the cases in the corpus's order"});
    }
    if (row.probabilities.empty()) return;
    for (const auto& [label, chance] : row.probabilities)
      cases[at].add(spellings.of(label), chance);
    ++cases[at].rows;
  };
  read_predictions(source.predictions,
                   settled_options(source, {.limits = context.limits, .notify = context.notify}),
                   take);

  Opinions opinions{.source = source.classifier};
  for (std::size_t at = 0; at < cases.size(); ++at) {
    if (cases[at].rows == 0) continue;
    for (auto& sum : cases[at].sums) sum.second /= static_cast<double>(cases[at].rows);
    opinions.given.push_back(opinion_from(corpus.cases[at], cases[at].sums));
  }
  if (opinions.given.empty()) {
    throw Error(Place{source.predictions.string()},
                strangers == rows ? "none of its ids is in the corpus" : "it has no probabilities",
                {R"(a row needs a case's "id", and "probabilities": {LABEL: p})",
                 "leave out --predictions to have them computed"});
  }
  if (strangers > 0) {
    context.notify(fmt::format("{}: left out {} whose id is not in the corpus",
                               source.predictions.string(), counted(strangers, "row")));
  }
  return opinions;
}

}  // namespace assay
