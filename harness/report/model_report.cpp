#include "harness/report/model_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "classifiers/usage.h"
#include "harness/report/runs_report.h"
#include "support/text/text.h"

namespace assay {

void render(const TrainedModel& model, Screen& screen) {
  screen.paragraph(fmt::format("Trained {} on {} with {}, for the task \"{}\".", model.classifier,
                               counted(model.cases, "case"), counted(model.labels, "label"),
                               model.task));
  if (model.left_out > 0) {
    screen.paragraph(fmt::format("Left out: {} of the test and validation splits.",
                                 counted(model.left_out, "case")));
  }
  if (model.leaks_left_out > 0) {
    screen.paragraph(
        fmt::format("Also left out: {} that would give those away; --keep-leaks keeps them.",
                    counted(model.leaks_left_out, "training case")));
  }
  if (has_replies(model.usage)) screen.paragraph("Cost: " + describe_cost(model.usage));
  std::vector<std::string> findings;
  for (const auto& [key, value] : model.findings)
    findings.push_back(fmt::format("{}={}", key, value));
  screen.paragraph("Found: " + join(findings, ", "));
  screen.verbatim(fmt::format("Wrote {0} ({1}). Use it with -c knn,model={0}", model.path.string(),
                              describe_size(model.bytes)));
}

void to_json(Json& json, const TrainedModel& model) {
  json["classifier"] = model.classifier;
  json["path"] = model.path.string();
  json["bytes"] = model.bytes;
  json["task"] = model.task;
  json["cases"] = model.cases;
  json["labels"] = model.labels;
  json["left_out"] = model.left_out;
  json["leaks_left_out"] = model.leaks_left_out;
  json["usage"] = has_replies(model.usage) ? Json(model.usage) : Json();
  json["identity"] = model.identity;
  json["findings"] = model.findings;
}

}  // namespace assay
