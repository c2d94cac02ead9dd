#include "harness/compare/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "harness/compare/winner.h"
#include "harness/metrics/count_figures.h"
#include "support/text/text.h"

namespace assay {
namespace {

AnswerTable answer_table(const Pairing& pairing) {
  const std::uint64_t base = pairing.labels.size();
  if (base > (1 << 21))
    throw Error("the runs have over two million different sets of labels, too many to compare",
                {"compare a sample"});
  const auto key_of = [&](const PairedRow& row) {
    return (row.gold * base + row.b) * base + row.a;
  };
  std::unordered_map<std::uint64_t, std::int64_t> tally;
  for (const PairedRow& row : pairing.rows) ++tally[key_of(row)];
  AnswerTable table{pairing.classes(), true};
  for (const auto& [key, count] : std::map(tally.begin(), tally.end())) {
    tally[key] = std::ssize(table.cells);
    table.cells.push_back(
        {static_cast<LabelId>(key / base / base),
         {static_cast<LabelId>(key / base % base), static_cast<LabelId>(key % base)},
         count});
  }
  if (pairing.overall.has_plain_rows()) return table;
  for (const PairedRow& row : pairing.rows)
    table.rows.push_back({row.unit, static_cast<std::uint32_t>(tally[key_of(row)]), row.weight});
  return table;
}

// On the shared cases that kept their gold label.
void add_confidence_differences(const Pairing& pairing, const Outcomes& a, const Outcomes& b,
                                FigureValues& differences) {
  const auto values_of = [&](const Outcomes& side, std::uint32_t PairedRow::* place) {
    std::vector<Outcome> rows;
    for (const PairedRow& pair : pairing.rows) {
      if (pairing.gold_changes.empty() ||
          label_key(a.labels[a.rows[pair.row_a].gold]) == label_key(pairing.labels[pair.gold]))
        rows.push_back(side.rows[pair.*place]);
    }
    FigureValues values(traits_of(side.space.get()));
    add_figures_of_confidences(side, rows, sorted_confidences(rows), values);
    return values;
  };
  const FigureValues before = values_of(a, &PairedRow::row_a);
  const FigureValues after = values_of(b, &PairedRow::row_b);
  for (const Figure& figure : figure_table()) {
    const bool is_on_other_cases =
        figure.of_label_chances && pairing.cases < std::max(a.case_count, b.case_count);
    if (!before[figure.name] || !after[figure.name] || is_on_other_cases) continue;
    const double difference = after[figure.name]->value - before[figure.name]->value;
    differences.set(figure.name, {difference, difference, difference});
  }
}

PartDifference part_of(std::string slice, std::string value, const PairedDifference& difference) {
  return {std::move(slice), std::move(value), static_cast<std::size_t>(difference.rows()),
          difference.estimate(), difference.p_two_sided()};
}

template <typename Test>
void correct_across(std::vector<Test>& tests) {
  std::vector<double> p_values;
  for (const Test& test : tests) p_values.push_back(test.p_value);
  const std::vector<double> corrected = holm(p_values);
  for (std::size_t at = 0; at < tests.size(); ++at) tests[at].p_holm = corrected[at];
}

std::vector<PartDifference> class_differences(const Pairing& pairing,
                                              std::span<const Estimate> f1s) {
  const auto recalls = recall_differences(pairing);
  std::vector<PartDifference> parts;
  for (LabelId label = 0; label < recalls.size(); ++label) {
    if (recalls[label].rows() == 0) continue;
    parts.emplace_back(part_of("", pairing.classes().names()[label], recalls[label])).f1 =
        f1s[label];
  }
  correct_across(parts);
  return parts;
}

std::vector<PartDifference> slice_differences(const Pairing& pairing, const Outcomes& a,
                                              const Outcomes& b) {
  const bool from_b = !b.slices.empty();
  std::vector<PartDifference> parts;
  for (const SliceColumn& column : from_b ? b.slices : a.slices) {
    if (column.values.size() >= pairing.cases) continue;
    const auto by_value = differences(pairing, column.values.size(), [&](const PairedRow& row) {
      const std::uint32_t value = column.value_of_row[from_b ? row.row_b : row.row_a];
      return value == SliceColumn::absent ? std::nullopt : std::optional<std::size_t>(value);
    });
    for (std::size_t value = 0; value < by_value.size(); ++value) {
      const auto rows = static_cast<std::size_t>(by_value[value].rows());
      if (rows == 0 || rows == pairing.rows.size()) continue;
      parts.push_back(part_of(column.name, column.values[value], by_value[value]));
    }
  }
  std::ranges::sort(parts, {},
                    [](const PartDifference& part) { return std::tie(part.slice, part.value); });
  correct_across(parts);
  return parts;
}

void count_answers(const Pairing& pairing, Comparison& comparison) {
  for (const PairedRow& row : pairing.rows) {
    comparison.only_a += row.gain() < 0 ? 1 : 0;
    comparison.only_b += row.gain() > 0 ? 1 : 0;
  }
  const std::array<Margins, 2> both = margins_of(pairing);
  comparison.accuracy_a = accuracy(both[0]);
  comparison.accuracy_b = accuracy(both[1]);
  comparison.leading_a = pairing.leader().of(both[0]).value_or(0);
  comparison.leading_b = pairing.leader().of(both[1]).value_or(0);
}

// A winner's luck is known only where it won by the number of its right answers.
bool is_ranked_by_count(const LoadedRun& run) {
  return run.outcomes.scheme().kind == TaskKind::single && !run.outcomes.is_weighted;
}

void give_verdict(Comparison& comparison, double alpha) {
  if (comparison.verdict == Comparison::Verdict::not_judged) return;
  const double difference = comparison.figures.merit();
  comparison.verdict = comparison.p_holm >= alpha ? Comparison::Verdict::no_evidence
                       : difference > 0           ? Comparison::Verdict::better
                                                  : Comparison::Verdict::worse;
  comparison.cases_needed.reset();
  if (comparison.verdict != Comparison::Verdict::no_evidence || !comparison.detectable ||
      difference == 0)
    return;
  const double growth = std::pow(*comparison.detectable / difference, 2);
  if (growth > 1)
    comparison.cases_needed = std::ceil(growth * static_cast<double>(comparison.cases));
}

std::vector<Comparison> judged_together(std::vector<Comparison> comparisons, double alpha) {
  correct_across(comparisons);
  for (Comparison& comparison : comparisons) give_verdict(comparison, alpha);
  return comparisons;
}

void note_circumstances(const Pairing& pairing, const LoadedRun& a, const LoadedRun& b,
                        Comparison& comparison) {
  comparison.headline = few_pair_up(pairing, a, b).value_or("");
  // A run that is simply part of the other can still be judged on that part.
  if (2 * pairing.cases < std::min(a.outcomes.case_count, b.outcomes.case_count)) {
    comparison.verdict = Comparison::Verdict::not_judged;
  }
  for (const LoadedRun* run : {&a, &b}) {
    if (const std::optional<Unfit> unfit = unfit_for(Purpose::compare, *run)) {
      comparison.verdict = Comparison::Verdict::not_judged;
      comparison.headline =
          fmt::format("{} is not judged: {}", run->source.classifier, unfit->reason);
    }
  }
}

void add_expected_accuracy(std::span<const LoadedRun> runs, std::uint64_t seed,
                           std::vector<Comparison>& comparisons) {
  if (std::ranges::count(comparisons, Comparison::Verdict::not_judged, &Comparison::verdict) > 0)
    return;
  const LoadedRun& best = *std::ranges::max_element(runs, {}, accuracy_of);
  if (!is_ranked_by_count(best)) return;
  Winner winner(best);
  for (const LoadedRun& run : runs) {
    if (&run != &best) winner.add_rival(run.source.classifier, pair_runs(run, best));
  }
  const double expected = winner.expected_accuracy(seed);
  for (Comparison& pair : comparisons) {
    if (pair.a == best.source.classifier) pair.expected_a = expected;
    if (pair.b == best.source.classifier) pair.expected_b = expected;
  }
}

}  // namespace

std::optional<std::string> few_pair_up(const Pairing& pairing, const LoadedRun& a,
                                       const LoadedRun& b) {
  const auto [fewer, more] = std::minmax(a.outcomes.case_count, b.outcomes.case_count);
  const bool is_part = is_declared_part((a.outcomes.case_count == fewer ? a : b).source);
  if (2 * pairing.cases >= (is_part ? fewer : more)) return std::nullopt;
  return fmt::format("Only {} of {} pair up: the first run has {} of its own, and the second {}",
                     with_commas(pairing.cases), counted(more, "case"),
                     with_commas(pairing.cases_only_in_a), with_commas(pairing.cases_only_in_b));
}

Estimate paired_figure(const Pairing& pairing, const Figure& figure) {
  if (figure.name == "accuracy") return pairing.overall.estimate();
  return count_figures(answer_table(pairing)).values[figure.name].value_or(Estimate{0, -1, 1});
}

Comparison compare(const Pairing& pairing, const LoadedRun& a, const LoadedRun& b,
                   const CompareOptions& options) {
  const PairedDifference& overall = pairing.overall;
  auto [figures, f1s] = count_figures(answer_table(pairing));
  add_confidence_differences(pairing, a.outcomes, b.outcomes, figures);
  figures.set("accuracy", overall.estimate());
  Comparison comparison{.a = a.source.classifier,
                        .b = b.source.classifier,
                        .rows = pairing.rows.size(),
                        .cases = pairing.cases,
                        .units = static_cast<std::size_t>(overall.units()),
                        .accuracy = overall.estimate(),
                        .figures = std::move(figures),
                        .p_value = pairing.leading().p_two_sided(),
                        .classes = class_differences(pairing, f1s),
                        .slices = slice_differences(pairing, a.outcomes, b.outcomes),
                        .changed = fixed_and_broken(pairing, a, b),
                        .cases_only_in_a = pairing.cases_only_in_a,
                        .cases_only_in_b = pairing.cases_only_in_b,
                        .gold_changes = pairing.gold_changes,
                        .gold_changes_left_out = pairing.gold_changes_left_out};
  comparison.p_holm = comparison.p_value;
  count_answers(pairing, comparison);
  if (const auto error = pairing.leading().standard_error();
      error && pairing.leading().least_p() < 1) {
    comparison.detectable = detectable_errors * *error;
  }
  if (a.source.record && b.source.record)
    comparison.changes = changes_between(*a.source.record, *b.source.record);
  note_circumstances(pairing, a, b, comparison);
  if (comparison.verdict != Comparison::Verdict::not_judged) {
    comparison.damage = regression_tests(pairing, options.alpha);
    comparison.damage.erase(comparison.damage.begin());
  }
  give_verdict(comparison, options.alpha);
  return comparison;
}

std::vector<Comparison> compare_all(std::span<const LoadedRun> runs,
                                    const CompareOptions& options) {
  if (runs.size() < 2) throw Error("compare needs at least two runs", {"assay compare OLD NEW"});
  std::vector<Comparison> comparisons;
  for (const LoadedRun& run : runs) require_fit(Purpose::score, run);
  for (std::size_t a = 0; a < runs.size(); ++a) {
    for (std::size_t b = a + 1; b < runs.size(); ++b) {
      const Pairing pairing = pair_runs(runs[a], runs[b]);
      if (pairing.cases == 0) {
        throw Error(fmt::format("{} and {} share no case", runs[a].source.path.string(),
                                runs[b].source.path.string()),
                    {"cases are paired by id; check that both runs are of one corpus",
                     why_unpaired(pairing)});
      }
      comparisons.push_back(compare(pairing, runs[a], runs[b], options));
    }
  }
  if (runs.size() > 2) add_expected_accuracy(runs, options.seed, comparisons);
  return judged_together(std::move(comparisons), options.alpha);
}

std::vector<Comparison> compare_related(std::span<const LoadedRun* const> runs,
                                        const CompareOptions& options) {
  std::vector<Comparison> comparisons;
  for (std::size_t a = 0; a < runs.size(); ++a) {
    for (std::size_t b = a + 1; b < runs.size(); ++b) {
      if (const std::optional<Pairing> pairing = pairing_if_related(*runs[a], *runs[b])) {
        comparisons.push_back(compare(*pairing, *runs[a], *runs[b], options));
      }
    }
  }
  return judged_together(std::move(comparisons), options.alpha);
}

void mark_ties(std::span<RunSummary> runs) {
  if (runs.size() < 2) return;
  RunSummary& best = *std::ranges::max_element(runs, {}, [](const RunSummary& run) {
    return run.no_score ? -INFINITY : run.figures.values.merit();
  });
  if (!best.rows) return;
  Winner winner(*best.rows);
  std::vector<RunSummary*> rivals;
  std::vector<double> p_values;
  for (RunSummary& run : runs) {
    if (&run == &best || !run.rows) continue;
    if (unfit_for(Purpose::compare, *run.rows) || unfit_for(Purpose::compare, *best.rows)) continue;
    const std::optional<Pairing> pairing = pairing_if_related(*run.rows, *best.rows);
    if (!pairing || 2 * pairing->cases <= run.figures.cases || !pairing->gold_changes.empty())
      continue;
    p_values.push_back(pairing->leading().p_two_sided());
    rivals.push_back(&run);
    winner.add_rival(run.source.classifier, *pairing);
  }
  if (!rivals.empty() && is_ranked_by_count(*best.rows))
    best.expected_accuracy = winner.expected_accuracy(0);
  const std::vector<double> corrected = holm(p_values);
  for (std::size_t at = 0; at < rivals.size(); ++at)
    rivals[at]->tied_with_best = corrected[at] >= usual_alpha;
}

}  // namespace assay
