#include "flaky/report/reruns_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "support/text/text.h"

namespace assay::flaky {
namespace {

struct OutcomeWords {
  const char* key;
  const char* prose;
};

OutcomeWords words_for(RerunOutcome outcome) {
  constexpr std::array<OutcomeWords, 10> words{{
      {"planned", "planned"},
      {"flaky", "flaky: a rerun passed"},
      {"real", "real: every rerun failed"},
      {"over_budget", "the budget ran out"},
      {"too_old", "skipped: older than 30 days"},
      {"too_many_attempts", "skipped: the run has had 50 attempts"},
      {"may_deploy", "skipped: may deploy; name its --workflow"},
      {"refused", "GitHub refused"},
      {"cancelled", "its last attempt was cancelled or skipped"},
      {"under_way", "still under way"},
  }};
  return words.at(static_cast<std::size_t>(outcome));
}

std::string plan_for(const RerunTarget& target) {
  if (target.outcome != RerunOutcome::planned) return words_for(target.outcome).prose;
  return target.allowed == 0 ? "if some budget is left"
                             : "up to " + counted(target.allowed, "rerun");
}

RerunSpending spending_of(const RerunPlan& plan) {
  RerunSpending spent;
  for (const RerunTarget& target : plan.targets) {
    spent.reruns += target.requested;
    spent.seconds += target.requested * target.seconds_each;
  }
  return spent;
}

std::string in_words(const RerunSpending& spending) {
  return fmt::format("{}, about {:.1f} minutes of compute", counted(spending.reruns, "rerun"),
                     spending.seconds / 60);
}

Json as_json(const RerunSpending& spending) {
  return {{"reruns", spending.reruns}, {"compute_seconds", spending.seconds}};
}

}  // namespace

void render(const RerunPlan& plan, Page& page) {
  Table table{{name_column("workflow"),
               name_column("job"),
               {"commit"},
               {"minutes"},
               {"reruns"},
               prose_column(plan.applied ? "outcome" : "plan")}};
  for (const RerunTarget& target : plan.targets) {
    table.rows.push_back({target.job.workflow, target.job.job, target.job.sha.substr(0, 7),
                          fmt::format("{:.1f}", target.seconds_each / 60),
                          std::to_string(target.job.tries.size() - 1), plan_for(target)});
  }
  page.titled_table("Failures of " + plan.repository, table);
  page.gap();
  if (plan.rerun_by_others > 0) {
    page.paragraph(counted(plan.rerun_by_others, "failure") +
                   " that somebody has rerun left aside; --include-rerun takes them too");
  }
  if (plan.spent_before.reruns > 0) {
    page.paragraph("Resumed, having spent " + in_words(plan.spent_before) + ".");
  }
  const auto has = [&](RerunOutcome outcome) {
    return std::ranges::count(plan.targets, outcome, &RerunTarget::outcome) > 0;
  };
  if (plan.applied) {
    for (const RerunTarget& target : plan.targets) {
      if (!target.detail.empty()) page.paragraph(target.job.job + ": " + target.detail, Tone::bad);
    }
    page.paragraph("Asked for " + in_words(spending_of(plan)) + ".", Tone::strong);
    page.paragraph(has(RerunOutcome::under_way) || has(RerunOutcome::over_budget)
                       ? "The same command carries on from here."
                       : "The scan holds the results, for `assay ci export`.");
  } else if (has(RerunOutcome::planned)) {
    page.paragraph("At most " + in_words(plan.at_most) + ". A job stops at its first pass.",
                   Tone::strong);
    page.paragraph("Nothing was rerun: add --apply to go ahead.");
  } else {
    page.paragraph("There is nothing to rerun.", Tone::strong);
  }
}

void to_json(Json& json, const RerunPlan& plan) {
  json["repository"] = plan.repository;
  json["applied"] = plan.applied;
  json["at_most"] = as_json(plan.at_most);
  json["spent"] = as_json(spending_of(plan));
  json["spent_before"] = as_json(plan.spent_before);
  json["rerun_by_others"] = plan.rerun_by_others;
  Json& jobs = json["jobs"] = Json::array();
  for (const RerunTarget& target : plan.targets) {
    jobs.push_back({{"workflow", target.job.workflow},
                    {"job", target.job.job},
                    {"sha", target.job.sha},
                    {"run_id", target.run_id},
                    {"seconds_each", target.seconds_each},
                    {"allowed", target.allowed},
                    {"requested", target.requested},
                    {"reruns", target.job.tries.size() - 1},
                    {"outcome", words_for(target.outcome).key},
                    {"detail", target.detail}});
  }
}

void render(const CommandReruns& reruns, Page& page) {
  page.verbatim(reruns.command);
  if (reruns.tries.empty()) {
    page.paragraph("It would be run once and, while it fails, have up to " +
                   counted(reruns.most_reruns, "rerun") + ".");
    page.paragraph("Nothing was run: add --apply to go ahead.");
    return;
  }
  if (!reruns.excerpt.empty()) {
    page.heading("The first failure");
    for (const std::string_view line : split(trim(reruns.excerpt), '\n')) page.verbatim(line);
    page.gap();
  }
  const std::size_t count = reruns.tries.size() - 1;
  if (reruns.verdict == "passes") {
    page.paragraph("passes: the first try did not fail", Tone::good);
  } else if (reruns.verdict == "flaky") {
    page.paragraph(fmt::format("flaky: it failed, then passed on rerun {}", count), Tone::bad);
  } else {
    page.paragraph(reruns.verdict + ": it failed, and again in " + counted(count, "rerun") +
                       (reruns.verdict == "real" ? "" : ", which is fewer than --min-reruns"),
                   Tone::bad);
  }
  if (!reruns.case_id.empty()) page.paragraph("added the case " + reruns.case_id);
}

void to_json(Json& json, const CommandReruns& reruns) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  json["command"] = reruns.command;
  json["applied"] = !reruns.tries.empty();
  json["max_reruns"] = reruns.most_reruns;
  json["verdict"] = or_null(reruns.verdict);
  json["excerpt"] = or_null(reruns.excerpt);
  json["case"] = or_null(reruns.case_id);
  Json& tries = json["tries"] = Json::array();
  for (const CommandTry& one : reruns.tries) {
    tries.push_back({{"conclusion", one.times.conclusion},
                     {"status", one.status},
                     {"seconds", one.times.completed - one.times.started}});
  }
}

}  // namespace assay::flaky
