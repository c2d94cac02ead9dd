#include "harness/report/agreement_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "corpus/label_sets.h"
#include "harness/report/numbers.h"
#include "harness/score/summary_json.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string describe_run_agreement(const RunAgreement& run, double margin) {
  std::string rates = fmt::format("it matches the others {} of the time, and an annotator {}",
                                  percent(run.agreement.value), percent(run.ceiling.value));
  if (run.extra_error)
    rates += "; against an annotator's, its MAE is " + difference_text(*run.extra_error, false);
  if (run.verdict == RunAgreement::Verdict::worse)
    return fmt::format("{} is worse than an annotator: {}.", run.classifier, rates);
  if (run.verdict == RunAgreement::Verdict::too_close)
    return fmt::format("{} is too close to an annotator to tell: {}.", run.classifier, rates);
  return fmt::format(
      "{} is as good as an annotator, {}: {}.", run.classifier,
      run.difference.low > 0 ? "and better" : fmt::format("to within {:g} points", 100 * margin),
      rates);
}

Table run_agreements_table(std::span<const RunAgreement> runs) {
  Table table{{name_column("classifier"),
               {"cases"},
               {"against an annotator, points"},
               {"right if agreed"},
               {"if disputed"}}};
  const auto share = [](const std::optional<Estimate>& found) {
    return found ? percent(*found) : "-";
  };
  for (const RunAgreement& run : runs)
    table.rows.push_back({run.classifier, with_commas(run.cases), difference_text(run.difference),
                          share(run.on_agreed), share(run.on_disputed)});
  return table;
}

std::string describe_votes(const Annotations& annotations) {
  std::map<std::string, std::size_t> counts;
  for (const auto& annotation : annotations) ++counts[label_words(annotation.second)];
  std::vector<std::string> parts;
  for (const auto& [label, count] : counts)
    parts.push_back(count > 1 ? fmt::format("{} ×{}", label, count) : label);
  return join(parts, " | ");
}

void render_annotators(const Agreement& agreement, std::size_t most, Page& page) {
  Table annotators{{name_column("annotator"), {"cases"}, {"matches the others"}}};
  for (const AnnotatorAgreement& each : agreement.annotators | std::views::take(most))
    annotators.rows.push_back(
        {each.name,
         with_commas(each.cases),
         {percent(each.with_others),
          each.with_others.high < agreement.ceiling.value ? Tone::bad : Tone::plain}});
  page.titled_table(most >= agreement.annotators.size()
                        ? "By annotator"
                        : fmt::format("The {} of {} annotators who most clearly match least", most,
                                      agreement.annotators.size()),
                    annotators);
  Table cases{{name_column("id"), name_column("labels"), prose_column("text")}};
  for (const DisputedCase& each : agreement.disputed | std::views::take(most))
    cases.rows.push_back({each.id, describe_votes(each.annotations), squeeze_space(each.text)});
  page.titled_table("The most disputed cases", cases);
}

}  // namespace

void render(const AgreementReport& report, Page& page) {
  constexpr std::array distances{"nominal", "over the labels of sets", "ordinal"};
  const Agreement& agreement = report.agreement;
  for (const RunAgreement& run : agreement.runs)
    page.paragraph(describe_run_agreement(run, agreement.margin), Tone::strong);
  page.paragraph(fmt::format("The ceiling: an annotator matches the others {} of the time.",
                             percent(agreement.ceiling)),
                 agreement.runs.empty() ? Tone::strong : Tone::plain);
  page.paragraph(fmt::format(
      "Krippendorff's alpha ({}) is {}.", distances.at(static_cast<std::size_t>(agreement.kind)),
      agreement.alpha ? decimal(*agreement.alpha) : "undefined, as every label is the same"));
  page.gap();
  page.paragraph(fmt::format(
      "{}{}: {} and {}. All agree on {}, and the vote is tied on {}.{}", agreement.corpus,
      agreement.scored_on == "all" ? "" : ", " + agreement.scored_on + " split",
      counted(agreement.cases, "case"), counted(agreement.annotators.size(), "annotator"),
      with_commas(agreement.agreed), with_commas(agreement.ties),
      agreement.lone_cases > 0 ? fmt::format(" Left out, with under two annotators: {}.",
                                             with_commas(agreement.lone_cases))
                               : ""));
  page.paragraph("Brackets are 95% intervals.", Tone::faint);
  if (report.detail == Detail::brief) return;
  page.titled_table("Classifiers", run_agreements_table(agreement.runs));
  render_annotators(
      agreement,
      report.detail == Detail::full ? agreement.annotators.size() + agreement.disputed.size() : 6,
      page);
}

void to_json(Json& json, const AgreementReport& report) {
  constexpr std::array verdicts{"as_good", "worse", "too_close"};
  const Agreement& agreement = report.agreement;
  json.update({{"corpus", agreement.corpus},
               {"scored_on", agreement.scored_on},
               {"kind", name_of_kind(agreement.kind)},
               {"cases", agreement.cases},
               {"annotators", agreement.annotators.size()},
               {"left_out", agreement.lone_cases},
               {"agreed", agreement.agreed},
               {"ties", agreement.ties},
               {"alpha", optional_estimate(agreement.alpha)},
               {"ceiling", agreement.ceiling},
               {"margin", agreement.margin},
               {"runs", Json::array()},
               {"by_annotator", Json::array()},
               {"disputed", Json::array()}});
  for (const RunAgreement& run : agreement.runs) {
    json["runs"].push_back({{"classifier", run.classifier},
                            {"cases", run.cases},
                            {"agreement", run.agreement},
                            {"ceiling", run.ceiling},
                            {"difference", run.difference},
                            {"extra_mae", optional_estimate(run.extra_error)},
                            {"verdict", verdicts.at(static_cast<std::size_t>(run.verdict))},
                            {"finding", describe_run_agreement(run, agreement.margin)},
                            {"accuracy_agreed", optional_estimate(run.on_agreed)},
                            {"accuracy_disputed", optional_estimate(run.on_disputed)}});
  }
  for (const AnnotatorAgreement& each : agreement.annotators)
    json["by_annotator"].push_back(
        {{"annotator", each.name}, {"cases", each.cases}, {"agreement", each.with_others}});
  for (const DisputedCase& each : agreement.disputed) {
    Json& entry = json["disputed"].emplace_back(Json{{"id", each.id},
                                                     {"text", each.text},
                                                     {"label", label_json(each.label)},
                                                     {"disagreement", each.disagreement}});
    for (const auto& [annotator, label] : each.annotations)
      entry["annotations"][annotator] = label_json(label);
  }
}

}  // namespace assay
