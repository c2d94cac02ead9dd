#include "harness/report/gate_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/report/comparison_report.h"
#include "harness/report/junit.h"
#include "harness/report/numbers.h"
#include "harness/report/runs_report.h"
#include "harness/score/summary_json.h"
#include "harness/store/fitness.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t cases_shown = 10;

// A status has three values, so an accepted change is a pass.
std::string verdict_key(GateOutcome outcome) {
  return outcome == GateOutcome::failed         ? "failed"
         : outcome == GateOutcome::inconclusive ? "inconclusive"
                                                : "passed";
}

std::string outcome_word(GateOutcome outcome, const char* if_passed) {
  return std::array{if_passed, "accepted", "INCONCLUSIVE", "FAILED"}.at(
      static_cast<std::size_t>(outcome));
}

std::string describe_reference(const RunSource& run) {
  if (!run.record) return run.path.string();
  return fmt::format("{} of {}Z, in {}", run.classifier, run.record->time.substr(0, 19),
                     run.path.string());
}

Json path_or_null(const std::optional<RunSource>& run) {
  return run ? Json(run->path.string()) : Json();
}

void render_references(const GateVerdict& verdict, Page& page) {
  if (verdict.run.source.record)
    page.paragraph("Run " + describe_reference(verdict.run.source), Tone::faint);
  if (is_declared_part(verdict.run.source)) {
    page.paragraph("This run is only a part of its corpus: " +
                       describe_scored_corpus(*verdict.run.source.record) + ".",
                   Tone::strong);
  }
  if (!verdict.baseline) {
    if (verdict.outcome() == GateOutcome::inconclusive) return;
    page.paragraph("Not tested against a baseline: " + verdict.why_no_baseline + ".", Tone::strong);
    return;
  }
  if (!verdict.replaced.empty()) {
    page.paragraph("The name is new, so it is judged against the one that it replaced: " +
                   join(verdict.replaced, ", ") + ".");
  }
  page.paragraph("Baseline " + describe_reference(*verdict.baseline), Tone::faint);
  if (verdict.anchor && verdict.anchor->path != verdict.baseline->path) {
    page.paragraph("Anchor " + describe_reference(*verdict.anchor), Tone::faint);
  }
}

void render_verdict(const std::string& title, const GateVerdict& verdict, Page& page) {
  page.section(fmt::format("{}: {}", title, outcome_word(verdict.outcome(), "passed")));
  const std::optional<Comparison>& comparison = verdict.comparison;
  const FigureValues& values = verdict.run.figures.values;
  if (comparison) {
    page.paragraph(
        fmt::format("{}, on {}", describe_change(*comparison), counted(comparison->cases, "case")));
  } else {
    page.paragraph(fmt::format("{} {}, on {}", capitalised(values.leader().title),
                               figure_text(values.leader(), values),
                               counted(verdict.run.figures.cases, "case")));
  }
  render_references(verdict, page);
  if (const std::string cache = describe_cache(verdict.run.totals.usage); !cache.empty())
    page.paragraph(cache, Tone::faint);
  page.gap();
  for (const GateCheck& check : verdict.checks) {
    page.paragraph(outcome_word(check.outcome, "ok") + ": " + check.finding,
                   check.passed() ? Tone::plain : Tone::bad, 2);
  }
  if (!comparison) return;
  page.gap();
  if (verdict.outcome() == GateOutcome::passed) {
    page.paragraph(fmt::format("The paired test could have missed a {} of up to about {}.",
                               values.leader().better == Direction::higher ? "drop" : "rise",
                               values.leader().describe_gap(*verdict.could_miss)));
  }
  render_circumstances(*comparison, page);
  render_changed_cases(comparison->changed, cases_shown, page);
}

void render_gated_suite(const GateResult& result, Page& page) {
  Table table{{name_column("run"), {"before"}, {"now"}, {"change"}, {"could miss"}, {"verdict"}}};
  for (const GateVerdict& verdict : result.verdicts) {
    const std::optional<Comparison>& pair = verdict.comparison;
    const FigureValues& values = verdict.run.figures.values;
    const Figure& leader = values.leader();
    table.rows.push_back(
        {result.title_of(verdict) +
             (leader.is_percentage ? "" : fmt::format(" ({})", leader.title)),
         pair ? figure_text(leader, pair->leading_a) : "-",
         figure_text(leader, pair ? pair->leading_b : values.leading().value),
         pair ? difference_text(pair->figures.leading(), leader.is_percentage) : "-",
         pair && verdict.passed() ? gap_text(leader, *verdict.could_miss) : "-",
         {outcome_word(verdict.outcome(), verdict.baseline ? "passed" : "no baseline"),
          verdict.passed() ? Tone::plain : Tone::bad}});
  }
  page.table(table);
  for (const GateVerdict& verdict : result.verdicts) {
    if (!verdict.comparison || verdict.comparison->cases_only_in_a == 0) continue;
    page.paragraph(
        fmt::format("{} lacks {} of its baseline, and is judged on the other {}.",
                    result.title_of(verdict), counted(verdict.comparison->cases_only_in_a, "case"),
                    with_commas(verdict.comparison->cases)),
        Tone::strong, 2);
  }
  page.paragraph(fmt::format("The {} share the chance of a false alarm: each is tested at {:.2g}.",
                             counted(result.verdicts.size(), "run"), *result.alpha_a_run),
                 Tone::faint, 2);
}

}  // namespace

void render(const GateResult& result, Page& page) {
  constexpr std::size_t most_of_a_suite = 3;
  if (result.alpha_a_run) render_gated_suite(result, page);
  for (std::size_t shown = 0; const GateVerdict& verdict : result.verdicts) {
    if (!result.alpha_a_run || (!verdict.passed() && ++shown <= most_of_a_suite))
      render_verdict(result.title_of(verdict), verdict, page);
  }
  page.gap();
  if (result.passed()) {
    page.paragraph(result.outcome() == GateOutcome::accepted
                       ? "The gate passed: the change is accepted."
                       : "The gate passed.",
                   Tone::good);
    return;
  }
  page.paragraph(fmt::format("The gate {}: {}.",
                             result.outcome() == GateOutcome::failed ? "failed" : "is inconclusive",
                             join(result.reasons(), "; ")),
                 Tone::bad);
  const auto could_be_accepted = [](const GateVerdict& verdict) {
    return verdict.run.source.record &&
           std::ranges::any_of(verdict.checks, &GateCheck::can_be_accepted);
  };
  if (std::ranges::any_of(result.verdicts, could_be_accepted)) {
    page.paragraph("If the change from the earlier runs is meant, gate again with --accept.",
                   Tone::faint);
  }
}

void to_json(Json& json, const GateResult& result) {
  json["passed"] = result.passed();
  json["verdict"] = verdict_key(result.outcome());
  json["reasons"] = result.reasons();
  if (result.alpha_a_run) json["alpha_a_run"] = *result.alpha_a_run;
  for (const GateVerdict& verdict : result.verdicts) {
    Json checks = Json::array();
    for (const GateCheck& check : verdict.checks) {
      checks.push_back({{"name", check.name},
                        {"passed", check.passed()},
                        {"accepted", check.outcome == GateOutcome::accepted},
                        {"verdict", verdict_key(check.outcome)},
                        {"finding", check.finding}});
      if (!check.to_settle) continue;
      checks.back()["cases_needed"] = check.to_settle->cases;
      checks.back()["repeats_needed"] = check.to_settle->repeats;
    }
    json["runs"].push_back({{"classifier", verdict.run.source.classifier},
                            {"title", result.title_of(verdict)},
                            {"path", verdict.run.source.path.string()},
                            {"baseline", path_or_null(verdict.baseline)},
                            {"anchor", path_or_null(verdict.anchor)},
                            {"replaced", verdict.replaced},
                            {"verdict", verdict_key(verdict.outcome())},
                            {"usage", verdict.run.totals.usage},
                            {"passed", verdict.passed()},
                            {"accuracy", verdict.run.figures.accuracy()},
                            {"could_miss", verdict.could_miss},
                            {"checks", checks},
                            {"comparison", verdict.comparison}});
    json["runs"].back()[verdict.run.figures.values.leader().name] =
        verdict.run.figures.values.leading();
    json["runs"].back().update(place_in_suite_json(verdict.run.source));
  }
}

std::string junit_of(const GateResult& result) {
  std::vector<JunitSuite> suites;
  for (const GateVerdict& verdict : result.verdicts) {
    JunitSuite& suite = suites.emplace_back(JunitSuite{result.title_of(verdict)});
    if (!verdict.baseline)
      suite.cases.push_back({"accuracy", JunitCase::Result::skipped, verdict.why_no_baseline});
    for (const GateCheck& check : verdict.checks) {
      const bool cannot_tell = check.outcome == GateOutcome::inconclusive;
      suite.cases.push_back({check.name,
                             check.passed() ? JunitCase::Result::passed
                             : cannot_tell  ? JunitCase::Result::error
                                            : JunitCase::Result::failed,
                             (cannot_tell ? "inconclusive: " : "") + check.finding});
    }
  }
  return junit_xml(suites);
}

}  // namespace assay
