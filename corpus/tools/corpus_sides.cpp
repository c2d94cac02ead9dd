#include "corpus/tools/corpus_sides.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "corpus/partition.h"
#include "corpus/tools/likeness.h"
#include "corpus/where.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr Portion usual_test_share = 0.2;
constexpr double tolerated_miss = 0.1;

std::size_t size_of(Portion portion, std::size_t cases) {
  if (portion == 0 || portion >= 1) return static_cast<std::size_t>(portion);
  return std::max<std::size_t>(1, std::llround(portion * static_cast<double>(cases)));
}

HeldOutSizes sizes_for(const SplitOptions& options, std::size_t cases) {
  if (options.keep_test && (options.test || options.validation == 0)) {
    throw Error("--keep-test takes a validation split out of the other cases",
                {"give --validation, and no --test"});
  }
  const HeldOutSizes sizes{
      size_of(options.validation, cases),
      options.keep_test ? 0 : size_of(options.test.value_or(usual_test_share), cases)};
  if (sizes.test + sizes.validation >= cases) {
    throw Error(fmt::format("holding out {} of {} leaves nothing to train on",
                            with_commas(sizes.test + sizes.validation), counted(cases, "case")),
                {"lower --test or --validation"});
  }
  return sizes;
}

std::vector<Cases> sets_for(const Cases& cases, const std::string& column) {
  const std::vector<std::size_t> alike = Likeness(cases, default_similarity).clusters();
  if (column.empty()) return bonded_sets(cases, {}, alike);
  if (column == "time") {
    const auto timeless = std::ranges::find_if(cases, [](const Case* item) { return !item->time; });
    if (timeless == cases.end()) return bonded_sets(cases, {}, alike);
    throw Error(fmt::format("--split-by time: case \"{}\" has no time", (*timeless)->id),
                {"give every case a \"time\": a date such as 2026-03-01T12:00:00Z, or a number"});
  }
  require_column(cases, column, "--split-by");
  return bonded_sets(
      cases, [&](const Case& item) { return column_value(item, column).value_or(""); }, alike);
}

void check_size(const Cases& cases, Split side, std::size_t wanted, bool by_time,
                const Notify& notify) {
  if (wanted == 0) return;
  const auto got = static_cast<std::size_t>(std::ranges::count(cases, side, &Case::split));
  const std::string reason = fmt::format("cases that share a group, a text or {} stay together",
                                         by_time ? "a time" : "a value of --split-by");
  if (got == 0) {
    throw Error(fmt::format("no case can be spared for {}", name_of_split(side)),
                {reason + ", and too few are apart"});
  }
  if (std::abs(static_cast<double>(got) / static_cast<double>(wanted) - 1) > tolerated_miss) {
    notify(fmt::format("{} has {}, not the {} asked for: {}{}", name_of_split(side),
                       counted(got, "case"), with_commas(wanted), reason,
                       by_time ? "" : ", and each label keeps some for training"));
  }
}

void warn_of_missing_labels(const Corpus& corpus, const Notify& notify) {
  std::set<std::string> all;
  std::map<Split, std::set<std::string>> present;
  for (const Case& item : corpus.cases) {
    all.insert(item.label);
    present[item.split].insert(item.label);
  }
  for (const auto& [side, labels] : present) {
    std::vector<std::string> missing;
    std::ranges::set_difference(all, labels, std::back_inserter(missing));
    if (missing.empty()) continue;
    notify(fmt::format("{} could not be split, and {} has no case of: {}",
                       counted(missing.size(), "label"), name_of_split(side), join_some(missing)));
  }
}

void warn_of_early_cases(const Cases& cases, const Notify& notify) {
  std::optional<double> end_of_training;
  for (const Case* item : cases) {
    if (item->split == Split::train) end_of_training = std::max(end_of_training, item->time);
  }
  const std::size_t early = std::ranges::count_if(cases, [&](const Case* item) {
    return item->split != Split::train && item->time <= end_of_training;
  });
  if (early == 0) return;
  notify(fmt::format("{} from the training period went with a later case of the same group or text",
                     counted(early, "case")));
}

void warn_of_kept_leaks(const Corpus& corpus, const Notify& notify) {
  std::size_t leaked = 0;
  for (const Cases& set : bonded_sets(every_case(corpus))) {
    const std::size_t tested = std::ranges::count(set, Split::test, &Case::split);
    if (tested < set.size()) leaked += tested;
  }
  if (leaked == 0) return;
  notify(fmt::format("the test split that was kept shares a group or a text with the rest, in {}",
                     counted(leaked, "case")));
}

Cases cases_to_split(const Corpus& corpus, bool keep_test, const Notify& notify) {
  Cases cases = every_case(corpus);
  const auto is_tested = [](const Case* item) { return item->split == Split::test; };
  const bool has_test = std::ranges::any_of(cases, is_tested);
  if (keep_test && !has_test)
    throw Error(Place{corpus.name}, "--keep-test: there is no test split");
  if (keep_test) {
    std::erase_if(cases, is_tested);
  } else if (has_test) {
    notify(
        "the corpus's own test split is mixed with the rest, so scores on the new one do not "
        "compare with scores on it; --keep-test keeps it");
  }
  return cases;
}

}  // namespace

std::string assign_sides(Corpus& corpus, const SplitOptions& options, std::uint64_t seed,
                         const Notify& notify) {
  const std::string column = fold_case(trim(options.by));
  const bool by_time = column == "time";
  const Cases cases = cases_to_split(corpus, options.keep_test, notify);
  const HeldOutSizes sizes = sizes_for(options, cases.size());
  const std::vector<Cases> sets = sets_for(cases, column);
  const std::vector<Split> sides =
      by_time ? sides_by_time(sets, sizes) : stratified_sides(sets, sizes, seed);
  for (std::size_t at = 0; at < sets.size(); ++at) {
    for (const Case* item : sets[at]) corpus.cases[item - corpus.cases.data()].split = sides[at];
  }
  check_size(cases, Split::test, sizes.test, by_time, notify);
  check_size(cases, Split::validation, sizes.validation, by_time, notify);
  warn_of_missing_labels(corpus, notify);
  if (by_time) warn_of_early_cases(cases, notify);
  if (options.keep_test) warn_of_kept_leaks(corpus, notify);
  std::string method =
      by_time ? "by time, holding out the newest" : fmt::format("by label, with seed {}", seed);
  if (!by_time && !column.empty()) method += fmt::format(", each {} on one side", options.by);
  if (sets.size() < cases.size()) {
    method += fmt::format(", in {} that stay together", counted(sets.size(), "set"));
  }
  return method;
}

}  // namespace assay
