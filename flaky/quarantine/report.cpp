#include <nlohmann/json.hpp>

#include <array>

#include "flaky/quarantine/quarantine.h"

namespace assay::flaky {
namespace {

std::string name_of(QuarantineAction action) {
  constexpr std::array names{"quarantine", "release", "open_issue", "close_issue"};
  return names.at(static_cast<std::size_t>(action));
}

std::string describe(const QuarantineStep& step, bool applied) {
  constexpr std::array done{"Quarantined ", "Released ", "Opened the issue of ",
                            "Closed the issue of "};
  constexpr std::array planned{"Would quarantine ", "Would release ", "Would open an issue for ",
                               "Would close the issue of "};
  return (applied ? done : planned).at(static_cast<std::size_t>(step.action)) + step.test;
}

}  // namespace

void render(const QuarantineOutcome& outcome, Page& page) {
  page.section("Quarantine");
  if (outcome.steps.empty()) page.paragraph("No test was quarantined or released.");
  for (const QuarantineStep& step : outcome.steps) {
    page.paragraph(describe(step, outcome.applied), Tone::strong);
    page.paragraph(step.file + ": " + step.reason, Tone::plain, 2);
    if (!step.issue_url.empty()) page.paragraph(step.issue_url, Tone::faint, 2);
  }
  Table waiting{{name_column("test"), {"clean passes"}}, {}};
  for (const QuarantineProgress& test : outcome.waiting) {
    waiting.rows.push_back(
        {test.test, std::to_string(test.clean_passes) + " of " + std::to_string(test.needed)});
  }
  page.titled_table("Still in quarantine", waiting);
  if (!outcome.left_alone.empty()) page.heading("Left alone");
  for (const UntouchedTest& test : outcome.left_alone) {
    page.paragraph(test.test + ": " + test.reason);
  }
  if (outcome.steps.empty()) return;
  page.gap();
  if (!outcome.applied) page.paragraph("Nothing was changed. --apply, --commit or --pr does it.");
  if (!outcome.branch.empty()) page.paragraph("Committed on the branch " + outcome.branch);
  if (!outcome.pull_request_url.empty()) page.verbatim(outcome.pull_request_url);
}

void to_json(Json& object, const QuarantineOutcome& outcome) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  object["applied"] = outcome.applied;
  for (const char* list : {"actions", "left_alone", "waiting"}) object[list] = Json::array();
  for (const QuarantineStep& step : outcome.steps) {
    object["actions"].push_back({{"action", name_of(step.action)},
                                 {"test", step.test},
                                 {"file", step.file},
                                 {"reason", step.reason},
                                 {"issue", or_null(step.issue_url)}});
  }
  for (const UntouchedTest& test : outcome.left_alone) {
    object["left_alone"].push_back({{"test", test.test}, {"reason", test.reason}});
  }
  for (const QuarantineProgress& test : outcome.waiting) {
    object["waiting"].push_back({{"test", test.test},
                                 {"clean_passes", test.clean_passes},
                                 {"needed", test.needed},
                                 {"issue", or_null(test.issue_url)}});
  }
  object["branch"] = or_null(outcome.branch);
  object["pull_request"] = or_null(outcome.pull_request_url);
}

}  // namespace assay::flaky
