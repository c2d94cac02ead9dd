#include "harness/report/stability_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/report/numbers.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t flakes_shown = 20;

const char* name_of(Severity severity) {
  constexpr std::array names{"stable", "low", "medium", "high"};
  return names.at(static_cast<std::size_t>(severity));
}

// "refund ×3, billing ×2".
std::string answers_of(const RepeatedCase& repeats) {
  std::vector<std::pair<std::string, std::size_t>> answers(repeats.answers.begin(),
                                                           repeats.answers.end());
  std::ranges::stable_sort(answers, std::greater{},
                           [](const auto& answer) { return answer.second; });
  std::vector<std::string> parts;
  parts.reserve(answers.size());
  for (const auto& [label, count] : answers) parts.push_back(fmt::format("{} ×{}", label, count));
  return join(parts, ", ");
}

// Which columns the input can fill.
struct Known {
  bool passes = false;
  bool scores = false;
  bool answers = false;
};

Known known_in(const Stability& stability) {
  Known known;
  for (const CaseStability& item : stability.cases) {
    known.passes = known.passes || item.pass_rate;
    known.scores = known.scores || item.mean_score;
    known.answers = known.answers || !item.repeats.answers.empty();
  }
  return known;
}

Table flakes_table(const Stability& stability, const Known& known, std::size_t shown) {
  Table table{
      {name_column("case"), {"severity"}, {known.passes ? "passed" : "repeats"}, {"stddev"}}};
  if (known.scores)
    table.columns.insert(table.columns.end(), {{"mean score"}, {"least"}, {"most"}});
  if (known.answers)
    table.columns.insert(table.columns.end(),
                         {name_column("label"), prose_column("moves between")});
  for (std::size_t at = 0; at < shown; ++at) {
    const CaseStability& item = stability.cases[stability.flakes[at]];
    const std::vector<double>& scores = item.repeats.scores;
    std::vector<Cell> row{
        item.repeats.id,
        {name_of(item.severity), item.severity == Severity::high ? Tone::bad : Tone::plain},
        item.pass_rate ? fmt::format("{} of {}", item.repeats.passed, item.count)
                       : std::to_string(item.count),
        decimal(item.stddev)};
    if (known.scores) {
      row.insert(row.end(),
                 {decimal(item.mean_score), scores.empty() ? "-" : decimal(scores.front()),
                  scores.empty() ? "-" : decimal(scores.back())});
    }
    if (known.answers) row.insert(row.end(), {item.repeats.label, answers_of(item.repeats)});
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::string rule_of(const StabilityBounds& bounds, const Known& known) {
  std::vector<std::string> signs;
  if (known.passes)
    signs.push_back(fmt::format("a pass rate from {} to {}", bounds.flaky_low, bounds.flaky_high));
  if (known.scores && (!known.passes || bounds.max_stddev)) {
    signs.push_back(fmt::format("scores whose standard deviation is over {}",
                                bounds.max_stddev.value_or(default_max_stddev)));
  }
  return fmt::format("Flaky means at least {}, and {}.", counted(bounds.min_runs, "repeat"),
                     join(signs, ", or "));
}

std::string conclusion(const Stability& stability) {
  const std::size_t judged = stability.cases.size() - stability.too_few;
  if (judged == 0) return "No case has enough repeats to be judged.";
  if (stability.flakes.empty())
    return fmt::format("Stable: no flaky case among {}.", with_commas(judged));
  std::vector<std::string> bands;
  for (const Severity severity : {Severity::high, Severity::medium, Severity::low}) {
    const std::size_t count =
        std::ranges::count(stability.cases, severity, &CaseStability::severity);
    if (count > 0) bands.push_back(fmt::format("{} {}", with_commas(count), name_of(severity)));
  }
  return fmt::format("{} among {} ({}): {}.", counted(stability.flakes.size(), "flaky case"),
                     with_commas(judged), percent(ratio_or_zero(stability.flakes.size(), judged)),
                     join(bands, ", "));
}

Json case_json(const CaseStability& item) {
  Json json{{"id", item.repeats.id},
            {"count", item.count},
            {"pass_rate", item.pass_rate},
            {"stddev", item.stddev},
            {"severity", name_of(item.severity)}};
  if (item.mean_score) {
    json["mean_score"] = item.mean_score;
    json["score_stddev"] = item.score_stddev;
  }
  if (!item.repeats.label.empty()) json["label"] = item.repeats.label;
  if (!item.repeats.answers.empty()) json["labels"] = item.repeats.answers;
  return json;
}

}  // namespace

void render(const StabilityReport& report, Page& page) {
  const Stability& stability = report.stability;
  const Known known = known_in(stability);
  const std::size_t flakes = stability.flakes.size();
  page.paragraph(conclusion(stability), flakes == 0 ? Tone::plain : Tone::bad);
  if (report.detail == Detail::brief) return;
  page.paragraph(rule_of(stability.bounds, known), Tone::faint);
  const std::size_t shown = report.detail == Detail::full ? flakes : std::min(flakes, flakes_shown);
  page.titled_table("Least stable first", flakes_table(stability, known, shown));
  if (shown < flakes)
    page.paragraph(fmt::format("and {} more; --full lists them", with_commas(flakes - shown)),
                   Tone::faint, 2);
  const std::size_t wandering =
      std::ranges::count_if(stability.cases, [](const CaseStability& item) {
        return item.pass_rate == 0.0 && item.repeats.answers.size() > 1;
      });
  if (wandering > 0) {
    page.gap();
    page.paragraph(fmt::format("Always wrong, but not always with the same label: {}.",
                               counted(wandering, "case")));
  }
}

void to_json(Json& json, const StabilityReport& report) {
  const Stability& stability = report.stability;
  Json cases = Json::array();
  Json flakes = Json::array();
  for (const CaseStability& item : stability.cases) cases.push_back(case_json(item));
  for (const std::size_t at : stability.flakes) flakes.push_back(cases[at]);
  json["stable"] = stability.flakes.empty();
  json["too_few_repeats"] = stability.too_few;
  json["flakes"] = std::move(flakes);
  json["cases"] = std::move(cases);
}

}  // namespace assay
