#include "harness/compare/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "harness/metrics/joined_labels.h"
#include "support/disjoint_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::uint32_t unmatched = UINT32_MAX;

// The positions of `count` keys, grouped by key in linear time.
class Buckets {
 public:
  template <typename KeyOf>
  Buckets(std::size_t size, std::size_t count, KeyOf key_of) : starts_(count + 2), members_(size) {
    for (std::size_t at = 0; at < size; ++at) ++starts_[key_of(at) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t at = 0; at < size; ++at) members_[starts_[key_of(at) + 1]++] = at;
  }

  std::span<std::uint32_t> operator[](std::size_t key) {
    return std::span(members_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> members_;
};

Buckets rows_by_case(const Outcomes& outcomes) {
  Buckets rows(outcomes.rows.size(), outcomes.case_count,
               [&](std::size_t at) { return outcomes.rows[at].item; });
  for (std::size_t item = 0;
       outcomes.case_count < outcomes.rows.size() && item < outcomes.case_count; ++item) {
    std::ranges::sort(rows[item], {}, [&](std::uint32_t at) { return outcomes.rows[at].repeat; });
  }
  return rows;
}

Error cannot_pair(const LoadedRun& a, const LoadedRun& b, const std::string& reason) {
  return Error(fmt::format("cannot pair {} with {}: {}", a.source.path.string(),
                           b.source.path.string(), reason),
               {"without ids, rows are paired by position; add an id column to both"});
}

// A slice of two values may be the classifier's own, such as whether it was right.
bool is_shuffled(const SliceColumn& a, const SliceColumn& b) {
  const auto values_of = [](const SliceColumn& column) {
    std::vector<std::string_view> values;
    values.reserve(column.value_of_row.size());
    for (const std::uint32_t at : column.value_of_row)
      values.push_back(at == SliceColumn::absent ? std::string_view() : column.values[at]);
    return values;
  };
  if (a.name != b.name || a.values.size() <= 2) return false;
  std::vector<std::string_view> first = values_of(a);
  std::vector<std::string_view> second = values_of(b);
  if (first == second) return false;
  std::ranges::sort(first);
  std::ranges::sort(second);
  return first == second;
}

// A run's rows in the order of their texts, if each is a case and has one.
std::vector<std::pair<std::uint32_t, std::uint32_t>> by_text(const LoadedRun& run) {
  const std::vector<std::uint32_t>& texts = run.totals.text_hashes;
  if (texts.size() != run.outcomes.case_count || texts.size() != run.outcomes.rows.size())
    return {};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
  for (std::uint32_t at = 0; at < texts.size(); ++at) order.emplace_back(texts[at], at);
  std::ranges::sort(order, {}, [&](const auto& entry) {
    return std::pair(entry.first,
                     std::string_view(run.outcomes.labels[run.outcomes.rows[entry.second].gold]));
  });
  return order;
}

// For each of b's cases a's, if they have the same texts in another order.
std::optional<std::vector<std::uint32_t>> match_by_text(const LoadedRun& a, const LoadedRun& b) {
  if (a.totals.text_hashes == b.totals.text_hashes) return std::nullopt;
  const auto first = by_text(a);
  const auto second = by_text(b);
  if (first.empty() || !std::ranges::equal(first | std::views::keys, second | std::views::keys))
    return std::nullopt;
  std::vector<std::uint32_t> match(first.size());
  for (std::size_t at = 0; at < first.size(); ++at) match[second[at].second] = first[at].second;
  return match;
}

void refuse_another_order(const LoadedRun& a, const LoadedRun& b) {
  for (const SliceColumn& first : a.outcomes.slices) {
    if (std::ranges::any_of(b.outcomes.slices,
                            [&](const auto& second) { return is_shuffled(first, second); }))
      throw cannot_pair(a, b,
                        fmt::format("their values of \"{}\" are in another order", first.name));
  }
}

// For each of b's cases, a's.
std::vector<std::uint32_t> match_cases(const LoadedRun& a, const LoadedRun& b, bool by_position) {
  std::vector<std::uint32_t> match(b.outcomes.case_count);
  if (by_position && a.outcomes.case_count != match.size()) {
    throw cannot_pair(
        a, b, fmt::format("they have {} and {} cases", a.outcomes.case_count, match.size()));
  }
  if (auto same_texts = by_position ? match_by_text(a, b) : std::nullopt) {
    // A stored run's rows are in the order of their answers, which says nothing.
    if (a.source.record || b.source.record) return std::move(*same_texts);
    throw cannot_pair(a, b, "their texts are in another order");
  }
  if (by_position) refuse_another_order(a, b);
  for (std::uint32_t item = 0; item < match.size(); ++item) {
    const bool in_step = by_position || (item < a.ids.size() && a.ids[item] == b.ids[item]);
    match[item] = in_step ? item : a.ids.find(b.ids[item]).value_or(unmatched);
  }
  return match;
}

// Cases that either run groups together are one unit.
void sort_by_unit(const Outcomes& a, const Outcomes& b, Pairing& pairing) {
  DisjointSets units(b.unit_count);
  std::vector<std::uint32_t> met(a.unit_count, unmatched);
  for (const PairedRow& row : pairing.rows) {
    std::uint32_t& first = met[a.rows[row.row_a].unit];
    if (first == unmatched) first = row.unit;
    units.join(first, row.unit);
  }
  for (PairedRow& row : pairing.rows) row.unit = units.first_of(row.unit);
  if (!std::ranges::is_sorted(pairing.rows, {}, &PairedRow::unit)) {
    std::ranges::stable_sort(pairing.rows, {}, &PairedRow::unit);
  }
}

std::array<float, 2> brier_errors(const Outcome& a, const Outcome& b) {
  if (!a.has_confidence() || !b.has_confidence()) return {};
  const auto error = [](const Outcome& row) {
    return static_cast<float>(std::pow(row.confidence - (row.raw_right() ? 1 : 0), 2));
  };
  return {error(a), error(b)};
}

// `count_row` is given each row, and a function that takes a part and the row's gain in it.
std::vector<PairedDifference> gather_by_unit(const Pairing& pairing, std::size_t count,
                                             const auto& count_row) {
  std::vector<PairedDifference> gathered(count);
  std::vector<UnitTally> units(count);
  std::vector<std::size_t> touched;
  const std::vector<PairedRow>& rows = pairing.rows;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    count_row(rows[at], [&](std::size_t part, double gain) {
      if (units[part].rows == 0) touched.push_back(part);
      units[part].add(gain, rows[at].weight);
    });
    if (at + 1 < rows.size() && rows[at + 1].unit == rows[at].unit) continue;
    for (const std::size_t part : touched) gathered[part].add_unit(std::exchange(units[part], {}));
    touched.clear();
  }
  return gathered;
}

// Micro F1 is a ratio, but at the two runs' pooled value each row has a share in their difference,
// which changes sign if the runs change places.
PairedDifference micro_f1_difference(const Pairing& pairing) {
  const auto sum = [](const std::vector<double>& counts) {
    return std::reduce(counts.begin(), counts.end());
  };
  const std::array<Margins, 2> both = margins_of(pairing);
  const double uses = sum(both[0].gold) + (sum(both[0].predicted) + sum(both[1].predicted)) / 2;
  const double pooled = ratio_or_zero(sum(both[0].right) + sum(both[1].right), uses);
  const Classes classes = pairing.classes();
  const auto worth = [&](LabelId gold, LabelId answer) {
    double amount = 0;
    classes.for_each_in(
        answer, [&](LabelId one) { amount += classes.has(gold, one) ? 2 - pooled : -pooled; });
    return ratio_or_zero(amount * both[0].total, uses);
  };
  return gather_by_unit(pairing, 1,
                        [&](const PairedRow& row, const auto& add) {
                          add(0, worth(row.gold, row.b) - worth(row.gold, row.a));
                        })
      .front();
}

std::optional<PairedDifference> difference_of_leader(const Pairing& pairing) {
  const LabelSpace* space = pairing.space.get();
  if (space == nullptr || space->scheme.kind == TaskKind::single) return std::nullopt;
  if (space->has_sets()) return micro_f1_difference(pairing);
  return gather_by_unit(pairing, 1,
                        [&](const PairedRow& row, const auto& add) {
                          add(0,
                              space->distance(row.gold, row.a) - space->distance(row.gold, row.b));
                        })
      .front();
}

void refuse_other_kinds(const LoadedRun& a, const LoadedRun& b) {
  const TaskKind first = a.outcomes.scheme().kind;
  const TaskKind second = b.outcomes.scheme().kind;
  if (first == second) return;
  throw Error(
      fmt::format("cannot pair {}, which is {}, with {}, which is {}", a.source.path.string(),
                  name_of_kind(first), b.source.path.string(), name_of_kind(second)),
      {fmt::format("read both alike, with --kind {}",
                   first == TaskKind::multi || second == TaskKind::multi ? "multi" : "ordinal")});
}

}  // namespace

std::string why_unpaired(const Pairing& pairing) {
  if (!pairing.gold_changes_left_out)
    return "a corpus with no id column takes its ids from its texts, so an edited text is a new "
           "case";
  return fmt::format("{} have another gold label, as when rows are numbered anew",
                     counted(pairing.gold_changes.size(), "id"));
}

std::string case_id(const LoadedRun& run, std::uint32_t item) {
  return run.ids.size() > 0 ? std::string(run.ids[item]) : std::to_string(item + 1);
}

Pairing pair_runs(const LoadedRun& a, const LoadedRun& b) {
  refuse_other_kinds(a, b);
  JoinedLabels joined(std::array{&b.outcomes, &a.outcomes});
  const std::vector<LabelId> label_a = joined.numbers_of(a.outcomes.labels);
  const std::vector<LabelId> label_b = joined.numbers_of(b.outcomes.labels);
  Pairing pairing{.labels = std::move(joined.outcomes.labels),
                  .class_count = joined.outcomes.class_count,
                  .space = joined.outcomes.space,
                  .knows_mistakes = !a.is_restored && !b.is_restored};
  const bool by_position = a.ids.size() == 0 || b.ids.size() == 0;
  const std::vector<std::uint32_t> match = match_cases(a, b, by_position);
  Buckets cases_a = rows_by_case(a.outcomes);
  Buckets cases_b = rows_by_case(b.outcomes);
  const auto golds_of = [&](std::uint32_t item) {
    return std::pair(label_a[a.outcomes.rows[cases_a[match[item]].front()].gold],
                     label_b[b.outcomes.rows[cases_b[item].front()].gold]);
  };
  for (std::uint32_t item = 0; item < match.size(); ++item) {
    if (match[item] == unmatched) continue;
    ++pairing.cases;
    const auto [before, gold] = golds_of(item);
    if (before == gold) continue;
    if (by_position)
      throw cannot_pair(a, b, fmt::format("their gold labels differ in row {}", item + 1));
    pairing.gold_changes.push_back(
        {case_id(b, item), pairing.labels[before], pairing.labels[gold]});
  }
  // If ids name other cases, a's answers would seem wrong, and any b would seem no worse.
  const std::size_t changes = pairing.gold_changes.size();
  pairing.gold_changes_left_out = changes >= 10 && 20 * changes > pairing.cases;
  if (pairing.gold_changes_left_out) pairing.cases -= changes;
  pairing.rows.reserve(b.outcomes.rows.size());
  for (std::uint32_t item = 0; item < match.size(); ++item) {
    if (match[item] == unmatched) continue;
    const auto [before, gold] = golds_of(item);
    if (before != gold && pairing.gold_changes_left_out) continue;
    const std::span<const std::uint32_t> rows_a = cases_a[match[item]];
    const std::span<const std::uint32_t> rows_b = cases_b[item];
    for (std::size_t turn = 0; turn < std::lcm(rows_a.size(), rows_b.size()); ++turn) {
      const std::uint32_t at_a = rows_a[turn % rows_a.size()];
      const std::uint32_t at_b = rows_b[turn % rows_b.size()];
      pairing.rows.push_back(
          {gold, label_a[a.outcomes.rows[at_a].predicted], label_b[b.outcomes.rows[at_b].predicted],
           b.outcomes.rows[at_b].unit, at_a, at_b,
           before == gold ? brier_errors(a.outcomes.rows[at_a], b.outcomes.rows[at_b])
                          : std::array<float, 2>(),
           b.outcomes.is_weighted ? b.outcomes.rows[at_b].weight : a.outcomes.rows[at_a].weight});
    }
  }
  pairing.cases_only_in_a = a.outcomes.case_count - pairing.cases;
  pairing.cases_only_in_b = b.outcomes.case_count - pairing.cases;
  std::ranges::sort(pairing.gold_changes, {}, &GoldChange::id);
  sort_by_unit(a.outcomes, b.outcomes, pairing);
  pairing.overall = differences(pairing, 1, [](const PairedRow&) { return 0; }).front();
  pairing.of_leader = difference_of_leader(pairing);
  return pairing;
}

std::optional<Pairing> pairing_if_related(const LoadedRun& a, const LoadedRun& b) {
  try {
    Pairing pairing = pair_runs(a, b);
    return pairing.cases == 0 ? std::nullopt : std::optional(std::move(pairing));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<PairedDifference> differences(
    const Pairing& pairing, std::size_t count,
    const std::function<std::optional<std::size_t>(const PairedRow&)>& part_of) {
  return gather_by_unit(pairing, count, [&](const PairedRow& row, const auto& add) {
    if (const std::optional<std::size_t> part = part_of(row)) add(*part, row.gain());
  });
}

std::vector<PairedDifference> recall_differences(const Pairing& pairing) {
  const Classes classes = pairing.classes();
  return gather_by_unit(pairing, classes.size(), [&](const PairedRow& row, const auto& add) {
    classes.for_each_in(row.gold, [&](LabelId one) {
      add(one, (classes.has(row.b, one) ? 1 : 0) - (classes.has(row.a, one) ? 1 : 0));
    });
  });
}

std::vector<PairedDifference> false_positives(const Pairing& pairing) {
  const Classes classes = pairing.classes();
  return gather_by_unit(pairing, classes.size(), [&](const PairedRow& row, const auto& add) {
    const auto count = [&](LabelId answer, double gain) {
      classes.for_each_in(answer, [&](LabelId one) {
        if (!classes.has(row.gold, one)) add(one, gain);
      });
    };
    count(row.a, 1);
    count(row.b, -1);
  });
}

std::array<Margins, 2> margins_of(const Pairing& pairing) {
  std::array both{Margins(pairing.classes()), Margins(pairing.classes())};
  for (const PairedRow& row : pairing.rows) {
    both[0].add(row.gold, row.a, row.weight);
    both[1].add(row.gold, row.b, row.weight);
  }
  return both;
}

}  // namespace assay
