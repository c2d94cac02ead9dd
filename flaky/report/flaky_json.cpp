#include "flaky/report/flaky_json.h"

#include <array>

#include "flaky/data.h"
#include "flaky/jobs/scan_file.h"
#include "flaky/report/flaky_wording.h"
#include "harness/report/html/web_page.h"
#include "support/json/json_optional.h"
#include "support/text/iso_time.h"

namespace assay::flaky {
namespace {

Json span_json(TimeSpan span) {
  return {{"since", iso_time(span.since)}, {"until", iso_time(span.until)}};
}

void add_cost(Json& json, const FlakeCost& cost) {
  json["failures"] = cost.failures;
  json["flaky_builds"] = cost.builds;
  json["reruns"] = cost.reruns;
  json["green_at_first_rerun"] = cost.green_at_first_rerun;
  json["waiting_seconds"] = cost.waiting_seconds;
  json["compute_seconds"] = cost.compute_seconds;
}

Json trend_json(const FlakeTrend& trend) {
  const auto rate = [](FlakeRate of) {
    return Json{{"flaky_builds", of.flaky}, {"builds", of.builds}};
  };
  return {{"direction", name_of(trend.direction)},
          {"before", rate(trend.before)},
          {"after", rate(trend.after)},
          {"text", trend_text(trend)}};
}

Json share_json(const FlakeShare& share) {
  Json json = Json::object();
  if (!share.name.empty()) json["name"] = share.name;
  if (!share.workflow.empty()) json["workflow"] = share.workflow;
  json["builds"] = share.builds;
  json["rerun_builds"] = share.rerun_builds;
  add_cost(json, share.cost);
  json["trend"] = trend_json(share.trend);
  return json;
}

Json shares_json(const std::vector<FlakeShare>& shares) {
  Json list = Json::array();
  for (const FlakeShare& share : shares) list.push_back(share_json(share));
  return list;
}

Json sighting_json(const FailedJob& job, bool with_excerpt) {
  Json json = job;
  json["time"] = iso_time(failure_time(job));
  json["url"] = web_address(job.url);
  json.erase("tries");
  if (!with_excerpt) json.erase("excerpt");
  return json;
}

Json groups_json(const std::vector<FlakeGroup>& groups, bool every_excerpt) {
  Json list = Json::array();
  for (const FlakeGroup& group : groups) {
    Json json = group;
    json["trend"] = trend_json(group.trend);
    Json seen = Json::array();
    for (const FailedJob* job : group.flakes) {
      if (job == group.example) json["example"] = seen.size();
      seen.push_back(sighting_json(*job, every_excerpt || job == group.example));
    }
    json["seen"] = std::move(seen);
    list.push_back(std::move(json));
  }
  return list;
}

void add_report(Json& json, const FlakyReport& report, bool every_excerpt) {
  constexpr std::array bases{"halves", "period", "previous_scan"};
  json["repository"] = report.scan.repository;
  json["url"] = web_address(report.scan.url);
  json["clean"] = report.clean();
  json["demo"] = report.scan.demo;
  json["partial"] = report.scan.partial;
  json["classifier"] = report.scan.classifier;
  json["period"] = span_json(report.period);
  json["comparison"] = {{"basis", bases.at(static_cast<std::size_t>(report.basis))},
                        {"before", span_json(report.before)},
                        {"after", span_json(report.after)},
                        {"no_trend", report.no_trend}};
  json["conclusion"] = conclusion_of(report);
  json["notices"] = notices_of(report);
  json["method"] = method_of(report);
  json["total"] = share_json(report.total);
  json["without_log"] = report.without_log;
  json["expired"] = report.expired;
  json["unclassified"] = report.unclassified;
  json["never_rerun"] = report.never_rerun;
  json["groups"] = groups_json(report.groups, every_excerpt);
  json["gone"] = groups_json(report.gone, every_excerpt);
  json["workflows"] = shares_json(report.workflows);
  json["jobs"] = shares_json(report.jobs);
  json["causes"] = shares_json(report.causes);
  Json days = Json::array();
  for (const FlakeDay& day : report.days) {
    days.push_back({{"day", day_text(day.start)}});
    add_cost(days.back(), day.cost);
  }
  json["days"] = std::move(days);
}

}  // namespace

void to_json(Json& json, const FlakeGroup& group) {
  json["id"] = group.ids.front();
  json["ids"] = group.ids;
  json["title"] = group.title;
  json["names_an_error"] = group.names_an_error;
  json["lines"] = group.lines;
  json["jobs"] = job_titles(group.flakes);
  json["first_seen"] = iso_time(failure_time(*group.flakes.front()));
  json["last_seen"] = iso_time(failure_time(*group.flakes.back()));
  add_cost(json, group.cost);
  json["rerun"] = rerun_text(group);
  Json cause;
  if (group.cause) {
    cause = group.cause->diagnosis;
    cause["agreeing"] = group.cause->agreeing;
    cause["diagnosed"] = group.cause->diagnosed;
    cause["text"] = cause_text(*group.cause);
  }
  json["cause"] = std::move(cause);
}

void to_json(Json& json, const FlakyReport& report) {
  json["format"] = 1;
  add_report(json, report, false);
}

std::string flaky_html(const FlakyReport& report) {
  Json json;
  add_report(json, report, true);
  return page_html({"Flaky jobs in " + report.scan.repository,
                    "jobs",
                    {{"jobs", dump_json(json)}},
                    flaky_data()});
}

}  // namespace assay::flaky
