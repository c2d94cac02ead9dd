#include "harness/audit/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "corpus/formats/write_corpus.h"
#include "corpus/label_sets.h"
#include "corpus/ordinal.h"
#include "corpus/votes.h"
#include "harness/compare/pairing.h"
#include "harness/import/each_row.h"
#include "harness/metrics/alpha.h"
#include "harness/metrics/by_unit.h"
#include "harness/metrics/proportion.h"
#include "harness/run/plan.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_disputed_listed = 100;
constexpr std::size_t disputed_text_bytes = 500;

struct RatedCase {
  const Case* item = nullptr;
  std::uint32_t unit = 0;
  double weight = 1;
  std::vector<Vote> of_others;  // By annotator.

  // The mean over the annotators of how well `answer_for` each matches the vote of the rest.
  double credit(const auto& answer_for) const {
    double sum = 0;
    for (std::size_t at = 0; at < of_others.size(); ++at)
      sum += of_others[at].credit(answer_for(at));
    return sum / static_cast<double>(of_others.size());
  }

  void add_to(ByUnit& amounts, double amount) const { amounts.add(unit, amount, weight); }

  double ceiling() const {
    return credit([&](std::size_t at) { return item->annotations[at].second; });
  }
};

std::vector<RatedCase> rated_cases(const Cases& cases, const LabelScheme& scheme) {
  std::vector<RatedCase> rated;
  NameTable units;
  double weights = 0;
  for (const Case* item : cases) {
    if (item->annotations.size() < 2) continue;
    RatedCase& each = rated.emplace_back(RatedCase{
        item, units.add(item->group.empty() ? "case " + item->id : "group " + item->group),
        item->weight.value_or(1)});
    weights += each.weight;
    const std::vector<std::string> labels = labels_given(item->annotations);
    for (std::ptrdiff_t at = 0; at < std::ssize(labels); ++at) {
      std::vector<std::string> others = labels;
      others.erase(others.begin() + at);
      each.of_others.emplace_back(others, scheme);
    }
  }
  for (RatedCase& each : rated)
    each.weight = ratio_or_zero(each.weight * static_cast<double>(rated.size()), weights);
  return rated;
}

double mean_distance(std::span<const LabelId> labels, const Classes& classes) {
  double sum = 0;
  for (const LabelId one : labels) {
    for (const LabelId other : labels) {
      if (classes.space != nullptr && classes.space->is_ordered()) {
        sum += classes.space->distance(one, other);
      } else {
        classes.for_each_in(one, [&](LabelId member) {
          sum += classes.has(other, member) ? 0 : classes.are_in_sets() ? 2 : 1;
        });
      }
    }
  }
  return sum / static_cast<double>(labels.size() * (labels.size() - 1));
}

void add_alpha_and_disputes(std::span<const RatedCase> rated, const LabelScheme& scheme,
                            Agreement& agreement) {
  std::map<std::string, LabelId> ids;
  for (const RatedCase& each : rated) {
    for (const auto& annotation : each.item->annotations) ids[annotation.second];
  }
  std::vector<std::string> labels;
  for (const auto& entry : ids) labels.push_back(entry.first);
  sort_classes(labels, scheme);
  for (LabelId id = 0; id < labels.size(); ++id) ids[labels[id]] = id;
  const std::shared_ptr<const LabelSpace> space =
      make_label_space(labels, labels.size(), scheme, {});
  const Classes classes{labels, labels.size(), space.get()};
  std::vector<Ratings> ratings;
  std::vector<std::pair<double, const Case*>> disputed;
  for (const RatedCase& each : rated) {
    Ratings& own = ratings.emplace_back(Ratings{.unit = each.unit, .weight = each.weight});
    for (const auto& annotation : each.item->annotations)
      own.labels.push_back(ids[annotation.second]);
    if (const double distance = mean_distance(own.labels, classes); distance > 0)
      disputed.emplace_back(distance, each.item);
  }
  agreement.alpha = krippendorff_alpha(ratings, classes);
  agreement.agreed = rated.size() - disputed.size();
  std::ranges::stable_sort(disputed, std::greater(), [](const auto& entry) { return entry.first; });
  disputed.resize(std::min(disputed.size(), most_disputed_listed));
  for (const auto& [distance, item] : disputed) {
    const std::string text = item->is_log ? redact_secrets(item->text) : redact_keys(item->text);
    agreement.disputed.push_back({item->id, std::string(utf8_prefix(text, disputed_text_bytes)),
                                  item->label, item->annotations, distance});
  }
}

void add_annotators(std::span<const RatedCase> rated, Agreement& agreement) {
  ByUnit ceiling;
  std::map<std::string, ByUnit> by_name;
  for (const RatedCase& each : rated) {
    each.add_to(ceiling, each.ceiling());
    for (std::size_t at = 0; const auto& [name, label] : each.item->annotations)
      each.add_to(by_name[name], each.of_others[at++].credit(label));
  }
  agreement.ceiling = ceiling.gathered<Proportion>().estimate();
  for (const auto& [name, credits] : by_name) {
    const auto share = credits.gathered<Proportion>();
    agreement.annotators.push_back(
        {name, static_cast<std::size_t>(share.trials()), share.estimate_of_part()});
  }
  std::ranges::stable_sort(agreement.annotators, {},
                           [](const AnnotatorAgreement& each) { return each.with_others.high; });
}

// By the run's case: its place among `rated`, if it has one. Without ids, the texts pair them.
std::vector<const RatedCase*> cases_of_run(const LoadedRun& run, std::span<const RatedCase> rated) {
  std::vector<const RatedCase*> found(run.outcomes.case_count);
  for (const RatedCase& each : rated) {
    if (const std::optional<std::uint32_t> item = run.ids.find(each.item->id)) found[*item] = &each;
  }
  if (std::ranges::count(found, nullptr) < std::ssize(found)) return found;
  std::unordered_map<std::string_view, const RatedCase*> by_text;
  for (const RatedCase& each : rated) by_text.emplace(trim(each.item->text), &each);
  for_each_row(run, [&](const Prediction& row, const Outcome& outcome) {
    const auto same = by_text.find(trim(row.text));
    found[outcome.item] = same == by_text.end() || row.text.empty() ? nullptr : same->second;
  });
  return found;
}

// How far labels are from the median of the other annotators.
class ScaleErrors {
 public:
  ScaleErrors(std::span<const RatedCase> rated, const LabelScheme& scheme) : order_(scheme.order) {
    for (const RatedCase& each : rated) {
      for (const double position : label_positions(labels_given(each.item->annotations), order_)) {
        lowest_ = std::min(lowest_, position);
        highest_ = std::max(highest_, position);
      }
    }
  }

  void add(const RatedCase& each, const std::string& answer) {
    double own = 0;
    double theirs = 0;
    for (std::size_t at = 0; at < each.of_others.size(); ++at) {
      const std::vector<double> places = label_positions(
          std::array{each.of_others[at].winner({}), answer, each.item->annotations[at].second},
          order_);
      own += std::isnan(places[1]) ? std::max(places[0] - lowest_, highest_ - places[0])
                                   : std::abs(places[1] - places[0]);
      theirs += std::abs(places[2] - places[0]);
    }
    each.add_to(gain_,
                ratio_or_zero(theirs - own, span() * static_cast<double>(each.of_others.size())));
  }

  double span() const { return highest_ - lowest_; }
  // Of the classifier over an annotator, as a share of the span.
  Estimate gain() const { return gain_.gathered<PairedDifference>().estimate(); }

 private:
  std::span<const std::string> order_;
  double lowest_ = INFINITY;
  double highest_ = -INFINITY;
  ByUnit gain_;
};

RunAgreement hold_to_the_test(const LoadedRun& run, std::span<const RatedCase> rated,
                              const Corpus& corpus, double margin) {
  require_fit(Purpose::compare, run);
  std::map<std::string, std::string> spellings;
  for (const RatedCase& each : rated) {
    for (const auto& annotation : each.item->annotations) {
      for (const std::string& label : members_of(annotation.second))
        spellings.try_emplace(label_key(label), label);
    }
  }
  const auto respelled = [&](const std::string& label) {
    return spellings.try_emplace(label_key(label), label).first->second;
  };
  const std::vector<const RatedCase*> cases = cases_of_run(run, rated);
  std::set<const RatedCase*> met;
  ByUnit own;
  ByUnit ceiling;
  ByUnit gain;
  std::optional<ScaleErrors> errors;
  if (corpus.scheme.kind == TaskKind::ordinal) errors.emplace(rated, corpus.scheme);
  std::map<std::string, ByUnit> accuracy;
  for (const Outcome& row : run.outcomes.rows) {
    const RatedCase* each = cases[row.item];
    if (each == nullptr) continue;
    const std::string& said = run.outcomes.labels[row.predicted];
    const std::string answer = map_members(
        corpus.scheme.kind == TaskKind::multi ? label_set(members_of(said)) : said, respelled);
    const double credit = each->credit([&](std::size_t) -> const std::string& { return answer; });
    each->add_to(own, credit);
    each->add_to(ceiling, each->ceiling());
    each->add_to(gain, credit - each->ceiling());
    each->add_to(accuracy[agreement_on(*each->item)], answer == each->item->label ? 1 : 0);
    if (errors) errors->add(*each, answer);
    met.insert(each);
  }
  if (met.empty()) {
    throw Error(Place{run.source.path.string()},
                fmt::format("the run has none of these cases of {}", corpus.name),
                {"cases are paired by id, else by text; --on chooses the split"});
  }
  const Estimate difference = gain.gathered<PairedDifference>().estimate();
  const Estimate nearer = errors ? errors->gain() : difference;
  std::optional<Estimate> extra_error;
  if (errors)
    extra_error = {-nearer.value * errors->span(), -nearer.high * errors->span(),
                   -nearer.low * errors->span()};
  const auto accuracy_on = [&](const std::string& side) {
    return accuracy.contains(side) ? std::optional(accuracy[side].gathered<Proportion>().estimate())
                                   : std::nullopt;
  };
  using Finding = RunAgreement::Verdict;
  return {run.source.classifier,
          met.size(),
          own.gathered<Proportion>().estimate(),
          ceiling.gathered<Proportion>().estimate(),
          difference,
          std::min(difference.high, nearer.high) < 0       ? Finding::worse
          : std::min(difference.low, nearer.low) > -margin ? Finding::as_good
                                                           : Finding::too_close,
          accuracy_on("agreed"),
          accuracy_on("disputed"),
          extra_error};
}

}  // namespace

Agreement agreement_in(const Corpus& corpus, std::span<const LoadedRun> runs,
                       const AgreementOptions& options) {
  Plan plan{.scored = every_case(corpus), .scored_on = "all"};
  if (options.on != Split::none)
    plan = make_plan(corpus, nullptr, {.on = options.on, .keep_leaks = true});
  std::ranges::sort(plan.scored, {}, &Case::id);
  const std::vector<RatedCase> rated = rated_cases(plan.scored, corpus.scheme);
  if (rated.empty()) {
    throw Error(
        Place{corpus.name}, "no case has the labels of two annotators",
        {R"(give each case "annotations": {ANNOTATOR: LABEL}, or a row for each with id, annotator and label)",
         "or a column for each, named with an --annotator-column of its own"});
  }
  Agreement agreement{.corpus = corpus.name,
                      .scored_on = plan.scored_on,
                      .kind = corpus.scheme.kind,
                      .cases = rated.size(),
                      .lone_cases = plan.scored.size() - rated.size(),
                      .margin = options.margin};
  for (const RatedCase& each : rated)
    agreement.ties += Vote(labels_given(each.item->annotations), corpus.scheme).is_tied() ? 1 : 0;
  add_alpha_and_disputes(rated, corpus.scheme, agreement);
  add_annotators(rated, agreement);
  for (const LoadedRun& run : runs)
    agreement.runs.push_back(hold_to_the_test(run, rated, corpus, options.margin));
  return agreement;
}

}  // namespace assay
