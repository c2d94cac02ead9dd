#include "harness/audit/mistakes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <string_view>

#include "corpus/label_sets.h"
#include "harness/audit/marks.h"
#include "harness/compare/pairing.h"
#include "harness/import/each_row.h"
#include "harness/metrics/by_unit.h"
#include "harness/metrics/proportion.h"
#include "harness/metrics/two_samples.h"
#include "support/hash.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_cases_searched = 30'000;
constexpr std::size_t most_themes_tried = 8;
constexpr double alpha_of_a_half = 0.025;
constexpr double p_worth_trying = 0.01;
constexpr std::size_t fewest_of_a_theme = 3;
constexpr std::size_t searched_bytes = 2000;
constexpr std::size_t example_bytes = 300;

// A mark's name is a word, or has one of these, which no word does.
constexpr char before_label = '\n';
constexpr char before_slice = '\t';

struct SearchedCase {
  WrongCase shown;
  Outcome outcome;
  MarkedCase marked;
  std::uint64_t lot = 0;
  std::size_t others_wrong = 0;
  std::size_t others_alike = 0;
};

using Searched = std::vector<const SearchedCase*>;

std::vector<std::uint32_t> marks_of_row(const Prediction& row, const std::string& gold,
                                        const std::string& text, NameTable& names) {
  std::vector<std::uint32_t> marks = word_marks(text, true, names);
  const std::vector<std::uint32_t> words = word_marks(text, false, names);
  for (const std::string& label : members_of(gold)) {
    marks.push_back(names.add(before_label + label));
    for (const std::uint32_t word : words)
      marks.push_back(names.add(std::string(names[word]) + before_label + label));
  }
  for (const auto& [name, value] : row.slices)
    marks.push_back(names.add(fmt::format("{}{}={}", before_slice, name, utf8_prefix(value, 80))));
  std::ranges::sort(marks);
  return marks;
}

// Each case by its first row, in an order that does not depend on the file's.
std::vector<SearchedCase> cases_to_search(const LoadedRun& run, NameTable& names) {
  const double share = ratio_or_zero(most_cases_searched, run.outcomes.case_count);
  std::vector<bool> seen(run.outcomes.case_count);
  std::vector<SearchedCase> cases;
  for_each_row(run, [&](const Prediction& row, const Outcome& outcome) {
    const std::string id = case_id(run, outcome.item);
    const std::uint64_t lot = stable_hash(id);
    if (seen[outcome.item] || static_cast<double>(lot) * 0x1p-64 > share) return;
    seen[outcome.item] = true;
    const std::vector<std::string>& labels = run.outcomes.labels;
    const std::string text = redact_keys(utf8_prefix(row.text, searched_bytes));
    cases.push_back({{id, labels[outcome.gold], labels[outcome.predicted],
                      std::string(utf8_prefix(text, example_bytes))},
                     outcome,
                     {marks_of_row(row, labels[outcome.gold], text, names), !outcome.right()},
                     lot});
  });
  std::ranges::sort(cases, {}, &SearchedCase::lot);
  return cases;
}

// One case of each unit, since those of a group may go wrong together.
std::array<std::vector<MarkedCase>, 2> halves_of(std::span<const SearchedCase> cases) {
  std::array<std::vector<MarkedCase>, 2> halves;
  std::set<std::uint32_t> units;
  for (const SearchedCase& each : cases) {
    if (units.insert(each.outcome.unit).second) halves.at(units.size() % 2).push_back(each.marked);
  }
  return halves;
}

// Each is the best on the cases that those before it leave. A plain mark goes before one that is
// narrower and hardly better.
std::vector<std::uint32_t> themes_to_try(std::vector<MarkedCase> cases, const NameTable& names) {
  constexpr double hardly_worse = 0.85;
  std::vector<std::uint32_t> marks;
  while (marks.size() < most_themes_tried) {
    const std::vector<MarkExcess> found = marks_of_hits(cases, fewest_of_a_theme);
    if (found.empty() || found.front().log_p > std::log(p_worth_trying)) break;
    const auto merit = [&](const MarkExcess& each) {
      const std::string_view name = names[each.mark];
      const bool is_narrow = name.front() != before_label && name.front() != before_slice &&
                             name.find_first_of(" \n") != name.npos;
      return std::pair(each.log_p * (is_narrow ? hardly_worse : 1), name);
    };
    const std::uint32_t best = marks.emplace_back(std::ranges::min(found, {}, merit).mark);
    std::erase_if(cases, [&](const MarkedCase& each) { return each.has(best); });
  }
  return marks;
}

// Adds those that hold, with their p.
void try_themes(std::span<const std::uint32_t> marks, std::vector<MarkedCase> cases,
                std::map<std::uint32_t, double>& held) {
  for (const std::uint32_t mark : marks) {
    const auto has_it = [&](const MarkedCase& each) { return each.has(mark); };
    const std::size_t both = std::ranges::count_if(
        cases, [&](const MarkedCase& each) { return each.is_hit && has_it(each); });
    const double p =
        marks.size() *
        std::exp(log_fisher_p(both, std::ranges::count_if(cases, has_it),
                              std::ranges::count(cases, true, &MarkedCase::is_hit), cases.size()));
    if (p > alpha_of_a_half) continue;
    held.emplace(mark, 2 * p);
    std::erase_if(cases, has_it);
  }
}

void add_other_run(const LoadedRun& run, const LoadedRun& other, std::span<SearchedCase> cases) {
  std::map<std::uint32_t, std::pair<bool, bool>>
      by_item;  // Whether it is wrong, and answers alike.
  for (const PairedRow& row : pair_runs(other, run).rows)
    by_item.try_emplace(run.outcomes.rows[row.row_b].item, row.a != row.gold, row.a == row.b);
  for (SearchedCase& each : cases) {
    const auto [is_wrong, is_alike] = by_item[each.outcome.item];
    each.others_wrong += is_wrong ? 1 : 0;
    each.others_alike += is_alike ? 1 : 0;
  }
}

Estimate share_that(const Searched& cases, const std::function<bool(const SearchedCase&)>& holds) {
  ByUnit share;
  for (const SearchedCase* each : cases)
    share.add(each->outcome.unit, holds(*each) ? 1 : 0, each->outcome.weight);
  return share.gathered<Proportion>().estimate();
}

std::vector<WrongCase> first_examples(const Searched& cases, std::size_t most) {
  std::vector<WrongCase> examples;
  for (const SearchedCase* each : cases | std::views::take(most)) examples.push_back(each->shown);
  return examples;
}

class ThemeWriter {
 public:
  ThemeWriter(const Searched& all, const NameTable& names, std::size_t others)
      : all_(all), names_(names), others_(others) {}

  bool is_shared(const SearchedCase& each) const {
    return others_ > 0 && each.others_wrong == others_;
  }

  Theme theme_of(std::uint32_t mark, Searched wrong) const {
    const std::string name(names_[mark]);
    const std::size_t label = std::min(name.find(before_label), name.size());
    Theme theme = name.front() == before_slice
                      ? Theme{.slice = name.substr(1)}
                      : Theme{name.substr(std::min(label + 1, name.size())), name.substr(0, label)};
    Searched marked = all_;
    std::erase_if(marked, [&](const SearchedCase* each) { return !each->marked.has(mark); });
    const std::set<const SearchedCase*> own(wrong.begin(), wrong.end());
    theme.cases = marked.size();
    theme.mistakes = wrong.size();
    theme.error_rate =
        share_that(marked, [](const SearchedCase& each) { return each.marked.is_hit; });
    theme.gain = share_that(all_, [&](const SearchedCase& each) { return own.contains(&each); });
    theme.words = words_of(own);
    std::map<std::pair<std::string, std::string>, std::size_t> counts;
    for (const SearchedCase* each : wrong) ++counts[{each->shown.label, each->shown.predicted}];
    theme.confusions.assign(counts.begin(), counts.end());
    std::ranges::stable_sort(theme.confusions, std::greater(),
                             [](const auto& entry) { return entry.second; });
    theme.confusions.resize(std::min<std::size_t>(counts.size(), 5));
    theme.shared = std::ranges::stable_partition(wrong, [&](const SearchedCase* each) {
                     return !is_shared(*each);
                   }).size();
    theme.examples = first_examples(wrong, 10);
    return theme;
  }

 private:
  // Those that set its mistakes apart from all other cases, as surely as a search among so many
  // needs.
  std::vector<std::string> words_of(const std::set<const SearchedCase*>& own) const {
    std::vector<MarkedCase> cases;
    for (const SearchedCase* each : all_) {
      MarkedCase& words = cases.emplace_back(MarkedCase{each->marked.marks, own.contains(each)});
      std::erase_if(words.marks, [&](std::uint32_t mark) {
        return names_[mark].find_first_of(" \n\t") != std::string_view::npos;
      });
    }
    const std::vector<MarkExcess> found = marks_of_hits(cases, fewest_of_a_theme);
    std::vector<std::string> words;
    for (const MarkExcess& each : found | std::views::take(5)) {
      if (found.size() * std::exp(each.log_p) < 0.05) words.emplace_back(names_[each.mark]);
    }
    return words;
  }

  const Searched& all_;
  const NameTable& names_;
  std::size_t others_;
};

}  // namespace

Mistakes mistakes_of(const LoadedRun& run, std::span<const LoadedRun* const> beside) {
  NameTable names;
  std::vector<SearchedCase> cases = cases_to_search(run, names);
  Mistakes found{run.source.classifier, cases.size(), cases.size() < run.outcomes.case_count};
  for (const LoadedRun* other : beside) {
    add_other_run(run, *other, cases);
    found.beside.push_back(other->source.classifier);
  }
  const std::array<std::vector<MarkedCase>, 2> halves = halves_of(cases);
  std::map<std::uint32_t, double> held;
  try_themes(themes_to_try(halves[0], names), halves[1], held);
  try_themes(themes_to_try(halves[1], names), halves[0], held);

  Searched all;
  for (const SearchedCase& each : cases) all.push_back(&each);
  Searched left = all;
  std::erase_if(left, [](const SearchedCase* each) { return !each->marked.is_hit; });
  found.mistakes = left.size();
  const ThemeWriter writer(all, names, beside.size());
  Searched shared = left;
  std::erase_if(shared, [&](const SearchedCase* each) { return !writer.is_shared(*each); });
  std::ranges::stable_sort(shared, std::greater(), &SearchedCase::others_alike);
  found.shared = shared.size();
  found.shared_examples = first_examples(shared, 100);

  // The two halves often find one theme in other words, and it is told once.
  const auto count_in = [](const Searched& wrong, std::uint32_t mark) {
    return std::ranges::count_if(wrong,
                                 [&](const SearchedCase* each) { return each->marked.has(mark); });
  };
  for (const Searched wrong = left; !held.empty();) {
    const auto [mark, p] = *std::ranges::max_element(
        held, {}, [&](const auto& entry) { return count_in(left, entry.first); });
    held.erase(mark);
    if (2 * count_in(left, mark) <= count_in(wrong, mark)) continue;
    const auto own = std::ranges::stable_partition(
        left, [&, sought = mark](const SearchedCase* each) { return !each->marked.has(sought); });
    found.themes.emplace_back(writer.theme_of(mark, {own.begin(), own.end()})).p = p;
    left.erase(own.begin(), own.end());
  }
  found.other_mistakes = left.size();
  std::erase_if(left, [&](const SearchedCase* each) { return writer.is_shared(*each); });
  found.other_examples = first_examples(left, 10);
  return found;
}

}  // namespace assay
