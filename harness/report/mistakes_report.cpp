#include "harness/report/mistakes_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ranges>
#include <string>
#include <vector>

#include "corpus/label_sets.h"
#include "harness/report/numbers.h"
#include "harness/score/summary_json.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string theme_title(const Theme& theme) {
  if (!theme.slice.empty()) return "Cases with " + theme.slice;
  return (theme.label.empty() ? "Texts" : "Cases of " + theme.label) +
         (theme.word.empty() ? "" : " with \"" + theme.word + "\"");
}

std::string describe_mistakes(const Mistakes& found) {
  const std::string start =
      fmt::format("{} is wrong on {} of {}{}", found.classifier, with_commas(found.mistakes),
                  found.is_sample ? "a sample of " : "", counted(found.cases, "case"));
  if (found.mistakes == 0) return start + ".";
  if (found.themes.empty())
    return start +
           ". No theme holds on cases that did not find it: the mistakes are scattered, or too few "
           "to tell.";
  return fmt::format("{}, and {} of those fall into {}.", start,
                     with_commas(found.mistakes - found.other_mistakes),
                     counted(found.themes.size(), "theme"));
}

Table wrong_cases_table(const std::vector<WrongCase>& cases, std::size_t most) {
  Table table{{name_column("gold"), name_column("answer"), prose_column("text")}};
  for (const WrongCase& each : cases | std::views::take(most))
    table.rows.push_back({label_words(each.label), label_words(each.predicted),
                          each.text.empty() ? each.id : squeeze_space(each.text)});
  return table;
}

Json wrong_cases_json(const std::vector<WrongCase>& cases) {
  Json list = Json::array();
  for (const WrongCase& each : cases)
    list.push_back({{"id", each.id},
                    {"label", label_json(each.label)},
                    {"predicted", label_json(each.predicted)},
                    {"text", each.text}});
  return list;
}

void render_theme(const Theme& theme, std::size_t examples, Page& page) {
  page.heading(fmt::format("{}: {:.1f} points to win", theme_title(theme), 100 * theme.gain.value));
  page.paragraph(fmt::format("{} of its {} are wrong. {}{}.", percent(theme.error_rate),
                             counted(theme.cases, "case"), counted(theme.mistakes, "mistake"),
                             theme.shared > 0 ? fmt::format(", of which every classifier makes {}",
                                                            with_commas(theme.shared))
                                              : ""),
                 Tone::plain, 2);
  std::vector<std::string> confused;
  for (const auto& [labels, count] : theme.confusions | std::views::take(3))
    confused.push_back(
        fmt::format("{} → {} ({})", label_words(labels.first), label_words(labels.second), count));
  page.paragraph("Confused: " + join(confused, "; "), Tone::plain, 2);
  if (!theme.words.empty()) page.paragraph("Marked by: " + join(theme.words, ", "), Tone::plain, 2);
  if (examples > 0) page.table(wrong_cases_table(theme.examples, examples));
}

}  // namespace

void leave_out_text(Mistakes& found) {
  std::vector<std::vector<WrongCase>*> lists{&found.other_examples, &found.shared_examples};
  for (Theme& theme : found.themes) {
    if (!theme.word.empty()) theme.word = "…";
    theme.words.clear();
    lists.push_back(&theme.examples);
  }
  for (std::vector<WrongCase>* list : lists) {
    for (WrongCase& each : *list) each.text.clear();
  }
}

void render(const MistakesReport& report, Page& page) {
  const Mistakes& found = report.found;
  const std::size_t examples = report.detail == Detail::full    ? 100
                               : report.detail == Detail::brief ? 0
                                                                : 3;
  page.paragraph(describe_mistakes(found), Tone::strong);
  for (const Theme& theme : found.themes) render_theme(theme, examples, page);
  page.titled_table(fmt::format("Of the {} in no theme", with_commas(found.other_mistakes)),
                    wrong_cases_table(found.other_examples, examples));
  if (found.shared == 0) return;
  page.heading(fmt::format("Wrong for every classifier: {}", counted(found.shared, "case")));
  page.paragraph(
      fmt::format("So also for {}. Check their labels first.", join_some(found.beside, 5)),
      Tone::plain, 2);
  if (examples > 0) page.table(wrong_cases_table(found.shared_examples, 2 * examples));
}

void to_json(Json& json, const MistakesReport& report) {
  const Mistakes& found = report.found;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json themes = Json::array();
  for (const Theme& theme : found.themes) {
    Json confusions = Json::array();
    for (const auto& [labels, count] : theme.confusions)
      confusions.push_back({{"label", label_json(labels.first)},
                            {"predicted", label_json(labels.second)},
                            {"count", count}});
    themes.push_back({{"title", theme_title(theme)},
                      {"label", or_null(theme.label)},
                      {"word", or_null(theme.word)},
                      {"slice", or_null(theme.slice)},
                      {"cases", theme.cases},
                      {"mistakes", theme.mistakes},
                      {"shared", theme.shared},
                      {"error_rate", theme.error_rate},
                      {"gain", theme.gain},
                      {"p", theme.p},
                      {"confusions", confusions},
                      {"words", theme.words},
                      {"examples", wrong_cases_json(theme.examples)}});
  }
  json["classifier"] = found.classifier;
  json.update(
      {{"finding", describe_mistakes(found)},
       {"cases", found.cases},
       {"mistakes", found.mistakes},
       {"themes", themes},
       {"other",
        {{"mistakes", found.other_mistakes}, {"examples", wrong_cases_json(found.other_examples)}}},
       {"shared",
        {{"classifiers", found.beside},
         {"mistakes", found.shared},
         {"examples", wrong_cases_json(found.shared_examples)}}}});
}

}  // namespace assay
