#include "harness/report/comparison_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "corpus/label_sets.h"
#include "harness/report/numbers.h"
#include "harness/score/summary_json.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Finding = Comparison::Verdict;

const char* verdict_name(Finding verdict) {
  constexpr std::array names{"better", "worse", "no_evidence", "not_judged"};
  return names.at(static_cast<std::size_t>(verdict));
}

Tone tone_of(Finding verdict) {
  return verdict == Finding::better  ? Tone::good
         : verdict == Finding::worse ? Tone::bad
                                     : Tone::strong;
}

std::size_t two_digits_up(std::size_t number) {
  std::size_t step = 1;
  while (number / step >= 100) step *= 10;
  return (number + step - 1) / step * step;
}

void render_verdict(const Comparison& pair, Page& page) {
  if (!pair.headline.empty()) page.paragraph(pair.headline + ".", Tone::bad);
  if (pair.verdict == Finding::not_judged) return;
  const Figure& leader = pair.figures.leader();
  if (pair.verdict != Finding::no_evidence) {
    page.paragraph(fmt::format("{} is {} than {}.", pair.b, verdict_name(pair.verdict), pair.a),
                   tone_of(pair.verdict));
    return;
  }
  page.paragraph(fmt::format("There is no evidence that {} differs from {}{}.", pair.b, pair.a,
                             pair.damage.empty() && leader.name == "accuracy"
                                 ? ""
                                 : fmt::format(" in {}", leader.title)),
                 Tone::strong);
  if (pair.only_a + pair.only_b == 0) page.paragraph("They are right and wrong on the same cases.");
  if (!pair.detectable) return;
  std::string text = fmt::format("These cases could show a difference of about {}.",
                                 leader.describe_gap(*pair.detectable));
  if (pair.cases_needed) {
    text += fmt::format(" About {} cases would settle the {} seen.",
                        with_commas(two_digits_up(*pair.cases_needed)),
                        gap_text(leader, std::abs(pair.figures.leading().value)));
  }
  page.paragraph(text);
}

// Of many, those with the strongest evidence of a difference.
void render_parts(std::vector<PartDifference> parts, const std::string& kind, std::size_t most,
                  Page& page) {
  std::string title = "By " + kind;
  if (parts.size() > most) {
    title += fmt::format(": the {} clearest differences of {}", most, parts.size());
    std::ranges::stable_sort(parts, {}, &PartDifference::p_value);
    parts.resize(most);
  }
  const bool of_labels = kind == "label";
  Table table{{name_column(kind),
               {"n"},
               {of_labels ? "recall, points" : "accuracy, points"},
               {"p (Holm)"}}};
  if (of_labels) table.columns.push_back({"F1"});
  for (const PartDifference& part : parts) {
    const Tone tone = part.p_holm >= usual_alpha ? Tone::plain
                      : part.accuracy.value > 0  ? Tone::good
                                                 : Tone::bad;
    table.rows.push_back({of_labels ? part.value : part.slice + "=" + part.value,
                          with_commas(part.rows),
                          {difference_text(part.accuracy), tone},
                          p_text(part.p_holm)});
    if (of_labels) table.rows.back().emplace_back(difference_text(*part.f1, false));
  }
  page.titled_table(title, table);
}

void render_pair(const Comparison& pair, Detail detail, Page& page) {
  page.section(pair.a + " → " + pair.b);
  render_verdict(pair, page);
  for (const RegressionTest& test : pair.damage)
    page.paragraph("Damage: " + test.finding() + ".", Tone::bad);
  page.gap();
  const bool judged = pair.verdict != Finding::not_judged;
  if (judged)
    page.paragraph(fmt::format(
        "{}, p {}{}", describe_change(pair), p_text(pair.p_value),
        pair.p_holm == pair.p_value ? "" : " (" + p_text(pair.p_holm) + " after Holm)"));
  std::vector<std::string> others;
  for (const Figure& figure : figure_table()) {
    const std::optional<Estimate> gain = pair.figures[figure.name];
    if (!gain || !pair.figures.suits(figure) || &figure == &pair.figures.leader() ||
        (!pair.figures.shows(figure) && detail != Detail::full))
      continue;
    others.push_back(fmt::format("{} {}", figure.title,
                                 figure.is_of_counts() ? difference_text(*gain, false)
                                                       : fmt::format("{:+.3f}", gain->value)));
  }
  if (judged) page.paragraph(capitalised(join(others, ", ")));
  page.paragraph(fmt::format("{}{}: {} fixed, {} broken", counted(pair.cases, "case"),
                             pair.units < pair.cases ? " in " + counted(pair.units, "group") : "",
                             with_commas(pair.changed.fixed.count),
                             with_commas(pair.changed.broken.count)));
  render_circumstances(pair, page);
  if (detail == Detail::brief || (pair.only_a + pair.only_b == 0 && !pair.detectable)) return;
  if (judged) {
    render_parts(pair.classes, "label", detail == Detail::full ? SIZE_MAX : 12, page);
    render_parts(pair.slices, "slice", detail == Detail::full ? SIZE_MAX : 8, page);
  }
  render_changed_cases(pair.changed, detail == Detail::full ? SIZE_MAX : judged ? 5 : 20, page);
}

void render_winner(std::span<const Comparison> pairs, Page& page) {
  std::string verdict;
  std::string luck;
  std::vector<std::string> tied;
  for (const Comparison& pair : pairs) {
    const bool is_a = pair.expected_a.has_value();
    if (!is_a && !pair.expected_b) continue;
    const double accuracy = is_a ? pair.accuracy_a : pair.accuracy_b;
    verdict =
        fmt::format("{} is the most accurate, at {}", is_a ? pair.a : pair.b, percent(accuracy));
    luck = describe_luck(accuracy, is_a ? pair.expected_a : pair.expected_b);
    if (pair.verdict == Finding::no_evidence) tied.push_back(is_a ? pair.b : pair.a);
  }
  if (verdict.empty()) return;
  page.gap();
  page.paragraph(
      verdict + (tied.empty() ? "." : ", but cannot be told from " + join_some(tied) + "."),
      Tone::strong);
  if (!luck.empty()) page.paragraph(luck);
}

Json part_json(const PartDifference& part) {
  Json json{{"n", part.rows},
            {part.f1 ? "recall" : "accuracy", part.accuracy},
            {"p_value", part.p_value},
            {"p_holm", part.p_holm}};
  if (part.f1) json["f1"] = *part.f1;
  return json;
}

Json cases_json(const ChangedCases& cases) {
  Json list = Json::array();
  for (const ChangedCase& each : cases.listed) {
    list.push_back({{"id", each.id},
                    {"label", label_json(each.label)},
                    {"a", label_json(each.before)},
                    {"b", label_json(each.after)},
                    {"text", each.text}});
  }
  return list;
}

}  // namespace

std::string describe_change(const Comparison& pair) {
  const Figure& leader = pair.figures.leader();
  return fmt::format("{} {} → {}: {}{}", capitalised(leader.title),
                     figure_text(leader, pair.leading_a), figure_text(leader, pair.leading_b),
                     difference_text(pair.figures.leading(), leader.is_percentage),
                     leader.is_percentage ? " points" : "");
}

void render_circumstances(const Comparison& comparison, Page& page) {
  if (comparison.cases_only_in_a + comparison.cases_only_in_b > 0) {
    page.paragraph(
        fmt::format("Compared on the {} that the runs share; {} more are in the first alone, and "
                    "{} in the second.",
                    counted(comparison.cases, "case"), with_commas(comparison.cases_only_in_a),
                    with_commas(comparison.cases_only_in_b)));
  }
  std::vector<std::string> relabelled;
  for (const GoldChange& change : comparison.gold_changes) {
    relabelled.push_back(fmt::format("{} ({} → {})", change.id, change.before, change.after));
  }
  if (!relabelled.empty()) {
    const std::string effect =
        comparison.gold_changes_left_out
            ? "in so many cases that their ids may name others, so they are left out"
            : "and both runs are judged by the second's";
    page.paragraph("Gold labels changed, " + effect + ": " + join_some(relabelled, 10));
  }
  Table table{{name_column(""), name_column("before"), name_column("after")}};
  for (const Change& change : comparison.changes) {
    table.rows.push_back({change.what, change.before.empty() ? "-" : change.before,
                          change.after.empty() ? "-" : change.after});
  }
  page.titled_table("What changed", table);
}

void render_changed_cases(const FixedAndBroken& changed, std::size_t most, Page& page) {
  for (const auto& [title, cases] :
       {std::pair("Broken", &changed.broken), {"Fixed", &changed.fixed}}) {
    const bool broken = cases == &changed.broken;
    Table table{{name_column("id"), name_column("gold"), name_column(broken ? "now" : "was"),
                 prose_column("text")}};
    for (const ChangedCase& each :
         std::span(cases->listed).first(std::min(most, cases->listed.size()))) {
      table.rows.push_back({each.id, label_words(each.label),
                            label_words(broken ? each.after : each.before),
                            squeeze_space(each.text)});
    }
    page.titled_table(
        table.rows.size() == cases->count
            ? title
            : fmt::format("{}: {} of {}", title, table.rows.size(), with_commas(cases->count)),
        table);
  }
}

void render(const ComparisonReport& report, Page& page) {
  for (const Comparison& pair : report.pairs) render_pair(pair, report.detail, page);
  if (report.pairs.size() == 1) return;
  const Figure& leader = report.pairs.front().figures.leader();
  Table table{{name_column("a"),
               name_column("b"),
               {fmt::format("b - a, {}", leader.is_percentage ? "points" : leader.title)},
               {"p (Holm)"},
               name_column("b is")}};
  for (const Comparison& pair : report.pairs) {
    if (pair.verdict == Finding::not_judged) {
      table.rows.push_back({pair.a, pair.b, "-", "-", "not judged"});
      continue;
    }
    const bool unclear = pair.verdict == Finding::no_evidence;
    table.rows.push_back(
        {pair.a, pair.b, difference_text(pair.figures.leading(), leader.is_percentage),
         p_text(pair.p_holm),
         unclear ? Cell("no evidence") : Cell(verdict_name(pair.verdict), tone_of(pair.verdict))});
  }
  page.section("All pairs");
  page.table(table);
  render_winner(report.pairs, page);
}

void to_json(Json& json, const Comparison& comparison) {
  json = {{"a", comparison.a},
          {"b", comparison.b},
          {"n", comparison.rows},
          {"cases", comparison.cases},
          {"units", comparison.units},
          {"only_a", comparison.only_a},
          {"only_b", comparison.only_b},
          {"accuracy_a", comparison.accuracy_a},
          {"accuracy_b", comparison.accuracy_b},
          {"expected_accuracy_a", comparison.expected_a},
          {"expected_accuracy_b", comparison.expected_b},
          {"accuracy", comparison.accuracy},
          {"p_value", comparison.p_value},
          {"p_holm", comparison.p_holm},
          {"detectable", comparison.detectable},
          {"cases_needed", comparison.cases_needed},
          {"verdict", verdict_name(comparison.verdict)},
          {"headline", comparison.headline.empty() ? Json() : Json(comparison.headline)},
          {"cases_only_in_a", comparison.cases_only_in_a},
          {"cases_only_in_b", comparison.cases_only_in_b},
          {"fixed_count", comparison.changed.fixed.count},
          {"broken_count", comparison.changed.broken.count},
          {"fixed", cases_json(comparison.changed.fixed)},
          {"broken", cases_json(comparison.changed.broken)}};
  if (const std::string leader(comparison.figures.leader().name); leader != "accuracy")
    json.update({{"figure", leader},
                 {leader + "_a", comparison.leading_a},
                 {leader + "_b", comparison.leading_b}});
  json.update(figures_json(comparison.figures, &Figure::is_of_counts));
  json["calibration"] = figures_json(comparison.figures, std::not_fn(&Figure::is_of_counts));
  for (const char* key : {"damage", "changes", "gold_changes"}) json[key] = Json::array();
  for (const char* key : {"per_class", "slices"}) json[key] = Json::object();
  for (const RegressionTest& test : comparison.damage)
    json["damage"].push_back({{"name", test.name()},
                              {"difference", test.difference},
                              {"p_value", test.p_value},
                              {"finding", test.finding()}});
  for (const Change& change : comparison.changes) {
    json["changes"].push_back({{"what", change.what}, {"a", change.before}, {"b", change.after}});
  }
  for (const GoldChange& change : comparison.gold_changes) {
    json["gold_changes"].push_back(
        {{"id", change.id}, {"a", label_json(change.before)}, {"b", label_json(change.after)}});
  }
  json["gold_changes_left_out"] = comparison.gold_changes_left_out;
  for (const PartDifference& part : comparison.classes)
    json["per_class"][part.value] = part_json(part);
  for (const PartDifference& part : comparison.slices)
    json["slices"][part.slice][part.value] = part_json(part);
}

void to_json(Json& json, const ComparisonReport& report) { json["pairs"] = report.pairs; }

}  // namespace assay
