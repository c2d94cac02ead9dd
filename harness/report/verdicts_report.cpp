#include "harness/report/verdicts_report.h"

#include <fmt/core.h>

#include "corpus/label_sets.h"
#include "harness/report/verdict_wording.h"
#include "support/json/json_optional.h"
#include "support/json/json_writer.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_quotes_shown = 5;

std::string mitigation_for(const Prediction& verdict, const Task& task) {
  std::vector<std::string> steps;
  for (const std::string& name : members_of(verdict.predicted)) {
    if (const Label* label = task.find_label(name); label != nullptr && !label->mitigation.empty())
      steps.push_back(label->mitigation);
  }
  return join(steps, " ");
}

std::string headline(const Prediction& verdict) {
  if (verdict.error) return fmt::format("no verdict ({})", verdict.error->message);
  return label_headline(label_words(verdict.predicted), label_words(verdict.raw_predicted),
                        verdict.confidence, verdict.floor);
}

Json classified_json(const Prediction& verdict, const Task& task) {
  const std::string& raw =
      verdict.raw_predicted.empty() ? verdict.predicted : verdict.raw_predicted;
  return {{"id", verdict.id},
          {"label", verdict.error ? Json() : label_json(verdict.predicted)},
          {"raw_label", verdict.error ? Json() : label_json(raw)},
          {"confidence", verdict.confidence},
          {"citations", verdict.citations},
          {"dropped_citations", verdict.dropped_citations},
          {"explanation", verdict.explanation},
          {"mitigation", mitigation_for(verdict, task)},
          {"neighbours", verdict.neighbours},
          {"error", verdict.error ? Json(verdict.error->message) : Json()},
          {"excerpt", verdict.text}};
}

}  // namespace

void render(const Classified& classified, Page& page) {
  for (const Prediction& verdict : classified.verdicts) {
    page.gap();
    page.paragraph(fmt::format("{}: {}", verdict.id, headline(verdict)),
                   verdict.error ? Tone::bad : Tone::strong);
    page.paragraph(verdict.explanation, Tone::plain, 2);
    render_grounds(verdict.citations, most_quotes_shown, verdict.dropped_citations.size(),
                   mitigation_for(verdict, classified.task), page);
  }
  page.gap();
  page.paragraph(fmt::format("Classified by {}.", classified.classifier), Tone::faint);
}

void to_json(Json& json, const Classified& classified) {
  json["classifier"] = classified.classifier;
  json["task"] = classified.task.name;
  Json::array_t verdicts(classified.verdicts.size());
  parallel_for(verdicts.size(), 0, [&](std::size_t at) {
    verdicts[at] = prewritten_json(classified_json(classified.verdicts[at], classified.task), 2);
  });
  json["verdicts"] = std::move(verdicts);
}

}  // namespace assay
