#include "flaky/report/known_flakes_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "flaky/report/flaky_json.h"
#include "flaky/report/flaky_markdown.h"
#include "flaky/report/flaky_wording.h"
#include "harness/report/markdown.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t source_columns = 160;
constexpr std::size_t prose_columns = 800;
constexpr std::size_t matched_lines_shown = 3;
constexpr std::size_t closing_bytes = 2000;

std::string record_of(const FlakeMatch& match, const FlakeGroup& flake) {
  std::string text = fmt::format("Seen {}, last on {}. {}", counted(flake.cost.failures, "time"),
                                 day_text(failure_time(*flake.flakes.back())), rerun_text(flake));
  if (match.stayed_red == 0) return text;
  return fmt::format("{} But the same error also stayed red through its reruns {}.", text,
                     counted(match.stayed_red, "time"));
}

std::string name_in(const NewFailure& failure) {
  return fit_middle(printable(failure.source), source_columns);
}

std::string entry_of(const FlakeMatch& match, const FlakeGroup& flake) {
  std::string text =
      fmt::format("\n#### {}\n\n{}\n\n- **Flake:** `{}`, {}\n",
                  markdown_link(name_in(match.failure), match.failure.url),
                  markdown_text(record_of(match, flake)), flake.ids.front(),
                  markdown_link("as in " + job_title(*flake.example), flake.example->url));
  if (flake.cause) {
    text += fmt::format("- **Cause:** {}\n", markdown_text(cause_text(*flake.cause)));
    const std::string mend = fit(printable(flake.cause->diagnosis.mitigation), prose_columns);
    if (!mend.empty()) text += fmt::format("- **Mitigation:** {}\n", markdown_text(mend));
  }
  std::vector<std::string> lines = flake.lines;
  lines.resize(std::min(lines.size(), matched_lines_shown));
  return text + "\n" + fenced_block(lines);
}

std::string headline_of(const KnownFlakes& known) {
  return fmt::format("{} of {} {} a known flake", known.matches(),
                     counted(known.failures.size(), "failed job"),
                     known.matches() == 1 ? "matches" : "match");
}

}  // namespace

std::string finding_of(const FlakeMatch& match) {
  const std::string name = name_in(match.failure);
  if (match.flake) {
    return fmt::format("{}: known flake {}. {}", name, match.flake->ids.front(),
                       record_of(match, *match.flake));
  }
  const char* finding = !match.failure.excerpt    ? "it has no log to compare"
                        : !match.names_an_error   ? "its log names no error to compare"
                        : match.flakes_of_job > 0 ? "with another error"
                                                  : "no known flake has this error";
  if (match.flakes_of_job == 0) return fmt::format("{}: {}", name, finding);
  return fmt::format("{}: this job has been flaky ({}), but {}", name,
                     counted(match.flakes_of_job, "time"), finding);
}

std::string known_flakes_comment(const KnownFlakes& known) {
  if (known.matches() == 0) return "";
  std::string text = fmt::format("<!-- assay known flakes -->\n### {}\n", headline_of(known));
  for (const std::string& caution : cautions_of(known.scan)) {
    text += "\n> " + markdown_text(caution) + "\n";
  }
  std::size_t left_out = 0;
  for (const FlakeMatch& match : known.failures) {
    if (!match.flake) continue;
    const std::string entry = entry_of(match, *match.flake);
    if (text.size() + entry.size() + closing_bytes > most_issue_bytes) {
      ++left_out;
    } else {
      text += entry;
    }
  }
  if (left_out > 0) {
    text += fmt::format("\nLeft out here: {}.\n", counted(left_out, "more matching job"));
  }
  return text + fmt::format(
                    "\nA match has the error of jobs that failed and then passed on one commit, "
                    "from {}. Only a rerun shows whether this one will.\n",
                    span_text({known.scan.since, known.scan.until}));
}

void render(const KnownFlakes& known, Page& page) {
  page.paragraph(headline_of(known), Tone::strong);
  for (const FlakeMatch& match : known.failures) page.paragraph(finding_of(match), Tone::plain, 2);
  for (const std::string& caution : cautions_of(known.scan)) page.paragraph(caution, Tone::faint);
}

void to_json(Json& json, const KnownFlakes& known) {
  json["repository"] = known.scan.repository;
  json["notices"] = cautions_of(known.scan);
  json["matches"] = known.matches();
  Json failures = Json::array();
  for (const FlakeMatch& match : known.failures) {
    failures.push_back({{"source", match.failure.source},
                        {"workflow", match.failure.workflow},
                        {"job", match.failure.job},
                        {"url", web_address(match.failure.url)},
                        {"has_log", match.failure.excerpt.has_value()},
                        {"names_an_error", match.names_an_error},
                        {"flakes_of_job", match.flakes_of_job},
                        {"stayed_red", match.stayed_red},
                        {"finding", finding_of(match)},
                        {"flake", match.flake ? Json(*match.flake) : Json()}});
  }
  json["failures"] = std::move(failures);
}

}  // namespace assay::flaky
