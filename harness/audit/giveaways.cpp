#include "harness/audit/giveaways.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "corpus/strata.h"
#include "corpus/tools/majority_vote.h"
#include "corpus/tools/wording.h"
#include "support/hash.h"
#include "support/text/name_table.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr double least_precision = 0.9;
constexpr double least_coverage = 0.2;
constexpr double alpha = 0.05;
constexpr std::size_t least_cases = 3;  // A rarer clue is not tested, whatever its labels.

double log_choose(double n, double k) {
  return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
}

// The chance that a clue dealt at random meets the label this often, or more.
double fisher_p(const Giveaway& clue, std::size_t cases) {
  double p = 0;
  for (std::size_t both = clue.with_both; both <= std::min(clue.with_clue, clue.with_label);
       ++both) {
    p += std::exp(log_choose(clue.with_label, both) +
                  log_choose(cases - clue.with_label, clue.with_clue - both) -
                  log_choose(cases, clue.with_clue));
  }
  return p;
}

bool is_telling(const Giveaway& clue) {
  const auto both = static_cast<double>(clue.with_both);
  return clue.with_clue >= least_cases && both >= least_precision * clue.with_clue &&
         both >= least_coverage * clue.with_label;
}

double f1_of(const Giveaway& clue) {
  return 2.0 * clue.with_both / static_cast<double>(clue.with_clue + clue.with_label);
}

using TakeClue = std::function<void(std::string_view)>;
using Measures = std::vector<std::pair<double, std::uint32_t>>;  // A value and a label.

class ClueSearch {
 public:
  // Of several labels, a case counts for its rarest.
  explicit ClueSearch(const Cases& cases) : cases_(cases) {
    const Strata strata(cases);
    for (const Case* item : cases) {
      label_of_.push_back(labels_.add(strata.rarest_of(item)));
      label_sizes_.resize(labels_.size());
      ++label_sizes_[label_of_.back()];
    }
  }

  // Clues that a case has or lacks.
  void try_marks(const char* source,
                 const std::function<void(const Case&, const TakeClue&)>& list) {
    struct Tally {
      std::uint32_t cases = 0;
      std::uint32_t with_leader = 0;
      std::size_t last_case = SIZE_MAX;
      std::uint64_t which_cases = 0;
      MajorityVote vote;
    };
    NameTable names;
    std::vector<Tally> tallies;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> sightings;  // A clue and a label.
    for (std::size_t at = 0; at < cases_.size(); ++at) {
      list(*cases_[at], [&](std::string_view name) {
        const std::uint32_t clue = names.add(name);
        if (clue == tallies.size()) tallies.emplace_back();
        Tally& tally = tallies[clue];
        if (std::exchange(tally.last_case, at) == at) return;
        ++tally.cases;
        tally.which_cases += mix(at);
        tally.vote.add(label_of_[at]);
        sightings.emplace_back(clue, label_of_[at]);
      });
    }
    for (const auto& [clue, label] : sightings) {
      if (tallies[clue].vote.leader == label) ++tallies[clue].with_leader;
    }
    std::unordered_map<std::uint64_t, std::size_t> listed;
    for (std::uint32_t clue = 0; clue < tallies.size(); ++clue) {
      const Tally& tally = tallies[clue];
      if (tally.cases < least_cases) continue;
      tests_ += labels_.size();
      const std::optional<Giveaway> found =
          telling(tally.vote.leader, tally.cases, tally.with_leader);
      if (!found) continue;
      const auto [place, is_new] = listed.try_emplace(tally.which_cases, candidates_.size());
      if (is_new) candidates_.emplace_back(*found).source = source;
      candidates_[place->second].clues.emplace_back(names[clue]);
    }
  }

  // The best cut of a number for each label, from below and from above. Every cut is a test.
  void try_cuts(const char* source, const std::string& name, Measures measures) {
    std::ranges::sort(measures);
    for (const char* sign : {"≤", "≥"}) {
      std::map<std::uint32_t, std::pair<Giveaway, double>> best;
      std::vector<std::size_t> counts(labels_.size());
      std::uint32_t leader = 0;
      for (std::size_t at = 0; at + 1 < measures.size(); ++at) {
        const auto [value, label] = measures[at];
        if (++counts[label] > counts[leader]) leader = label;
        if (value == measures[at + 1].first || at + 1 < least_cases) continue;
        tests_ += labels_.size();
        const std::optional<Giveaway> found = telling(leader, at + 1, counts[leader]);
        if (found && (!best.contains(leader) || f1_of(*found) > f1_of(best[leader].first))) {
          best[leader] = {*found, value};
        }
      }
      for (auto& [label, cut] : best) {
        cut.first.source = source;
        cut.first.clues = {fmt::format("{} {} {}", name, sign, cut.second)};
        candidates_.push_back(std::move(cut.first));
      }
      std::ranges::reverse(measures);
    }
  }

  std::uint32_t label_of(std::size_t at) const { return label_of_[at]; }

  Giveaways finish() {
    Giveaways result{.units = cases_.size(), .tests = tests_};
    for (Giveaway& clue : candidates_) {
      clue.p_adjusted = fisher_p(clue, cases_.size()) * static_cast<double>(tests_);
      if (clue.p_adjusted < alpha) result.found.push_back(std::move(clue));
    }
    std::ranges::stable_sort(result.found, {}, [](const Giveaway& clue) {
      return std::tuple(clue.source == "word", -f1_of(clue), clue.p_adjusted);
    });
    return result;
  }

 private:
  std::optional<Giveaway> telling(std::uint32_t label, std::size_t cases, std::size_t both) const {
    Giveaway clue{.with_clue = cases, .with_both = both, .with_label = label_sizes_[label]};
    if (!is_telling(clue)) return std::nullopt;
    clue.label = labels_[label];
    return clue;
  }

  const Cases& cases_;
  NameTable labels_;
  std::vector<std::uint32_t> label_of_;
  std::vector<std::size_t> label_sizes_;
  std::vector<Giveaway> candidates_;
  std::size_t tests_ = 0;
};

// Where there are no spaces, two adjacent characters stand for a word as well.
void list_words(std::string_view text, bool is_log, const TakeClue& take) {
  const std::string form = comparable_form(text, is_log);
  std::string_view previous;
  for_each_word(form, [&](std::string_view word) {
    take(word);
    if (previous.end() == word.begin() && is_unspaced(previous) && is_unspaced(word)) {
      take({previous.data(), previous.size() + word.size()});
    }
    previous = word;
  });
}

// "net17" has the part "net" too.
void list_name_parts(std::string_view name, const TakeClue& take) {
  for_each_word(fold_case(name), [&](std::string_view word) {
    const std::size_t last_letter = word.find_last_not_of("0123456789");
    take(last_letter == std::string_view::npos ? word : word.substr(0, last_letter + 1));
  });
}

// A folder named after the label is how a corpus states it.
void list_path_parts(const Case& item, const CasePaths& paths, const TakeClue& take) {
  const auto path = paths.find(&item);
  if (path == paths.end()) return;
  for (const std::string_view part : split(path->second, '/')) {
    if (fold_case(part) != fold_case(item.label)) list_name_parts(part, take);
  }
}

}  // namespace

Giveaways find_giveaways(const Cases& cases, const CasePaths& paths, bool are_logs) {
  ClueSearch search(cases);
  search.try_marks("word", [&](const Case& item, const TakeClue& take) {
    list_words(item.text, are_logs, take);
  });
  search.try_marks("id",
                   [](const Case& item, const TakeClue& take) { list_name_parts(item.id, take); });
  search.try_marks(
      "path", [&](const Case& item, const TakeClue& take) { list_path_parts(item, paths, take); });
  search.try_marks("slice", [](const Case& item, const TakeClue& take) {
    for (const auto& [name, value] : item.slices) take(name + "=" + value);
  });
  Measures lengths;
  std::map<std::string, Measures> features;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    lengths.emplace_back(cases[at]->text.size(), search.label_of(at));
    for (const auto& [name, value] : cases[at]->features) {
      features[name].emplace_back(value, search.label_of(at));
    }
  }
  search.try_cuts("length", "bytes", std::move(lengths));
  for (auto& [name, measures] : features) search.try_cuts("feature", name, std::move(measures));
  return search.finish();
}

}  // namespace assay
