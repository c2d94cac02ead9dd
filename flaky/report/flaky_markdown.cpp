#include "flaky/report/flaky_markdown.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "flaky/report/flaky_wording.h"
#include "harness/report/markdown.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t line_bytes = 400;
constexpr std::size_t prose_bytes = 800;
constexpr std::size_t quoted_lines = 6;
constexpr std::size_t digest_groups = 10;

// How much of each list is shown.
struct Room {
  std::size_t groups = SIZE_MAX;
  std::size_t rows = SIZE_MAX;
  std::size_t sightings = 5;
  std::size_t excerpt_lines = 0;
};

std::string cut(std::string_view text, std::size_t bytes) {
  return std::string(utf8_prefix(text, bytes)) + (text.size() > bytes ? "…" : "");
}

std::string prose(std::string_view text) { return markdown_text(cut(text, prose_bytes)); }

std::string left_out(std::size_t all, std::size_t shown, std::string_view noun) {
  if (shown >= all) return "";
  return fmt::format("\nLeft out here: {}. `assay ci report --format html` shows all.\n",
                     counted(all - shown, noun));
}

std::string table_section(std::string_view title, Table table, std::size_t most_rows) {
  if (table.rows.empty()) return "";
  const std::size_t rows = table.rows.size();
  table.rows.resize(std::min(rows, most_rows));
  MarkdownPage page;
  page.titled_table(title, table);
  return "\n" + page.text() + left_out(rows, most_rows, "row");
}

Table share_table(const std::string& kind, const std::vector<FlakeShare>& shares) {
  Table table{{name_column(kind),
               {"Flaky builds"},
               {"Of"},
               {"Reruns"},
               {"Waiting"},
               {"Compute"},
               name_column("Trend")},
              {}};
  for (const FlakeShare& share : shares) {
    table.rows.push_back({share.workflow.empty() ? share.name : share.workflow + " / " + share.name,
                          with_commas(share.cost.builds), with_commas(share.builds),
                          with_commas(share.cost.reruns), time_lost(share.cost.waiting_seconds),
                          time_lost(share.cost.compute_seconds), trend_word(share.trend)});
  }
  return table;
}

Table group_table(const std::vector<FlakeGroup>& groups) {
  Table table{{name_column("Id"),
               prose_column("Failure"),
               name_column("Cause"),
               {"Times"},
               {"Waiting"},
               {"Compute"},
               name_column("Trend")},
              {}};
  for (const FlakeGroup& group : groups) {
    table.rows.push_back({group.ids.front(), group.title,
                          group.cause ? cause_text(*group.cause) : "–",
                          with_commas(group.cost.failures), time_lost(group.cost.waiting_seconds),
                          time_lost(group.cost.compute_seconds), trend_word(group.trend)});
  }
  return table;
}

std::string quoted_notices(const std::vector<std::string>& notices) {
  std::string text;
  for (const std::string& notice : notices) text += "\n> " + markdown_text(notice) + "\n";
  return text;
}

std::string facts_of(const FlakeGroup& group) {
  std::string text =
      fmt::format("\n- **Cost:** {} in {}; {} of waiting and {} of compute\n- **Jobs:** {}\n",
                  counted(group.cost.failures, "failure"), counted(group.cost.builds, "build"),
                  time_lost(group.cost.waiting_seconds), time_lost(group.cost.compute_seconds),
                  prose(join_some(job_titles(group.flakes), 5)));
  const auto add = [&](std::string_view name, const std::string& fact) {
    if (!fact.empty()) text += fmt::format("- **{}:** {}\n", name, prose(fact));
  };
  add("Step", group.example->failed_step);
  add("Trend", trend_text(group.trend));
  if (group.cause) {
    add("Cause", cause_text(*group.cause));
    add("Why", group.cause->diagnosis.explanation);
    add("Mitigation", group.cause->diagnosis.mitigation);
  }
  add("Rerun", rerun_text(group));
  return text;
}

std::string evidence_of(const FlakeGroup& group) {
  const bool cited = group.cause && !group.cause->diagnosis.citations.empty();
  std::vector<std::string> lines = cited ? group.cause->diagnosis.citations : group.lines;
  if (lines.empty()) return "";
  if (const std::size_t all = lines.size(); all > quoted_lines) {
    lines.resize(quoted_lines);
    lines.push_back(fmt::format("[... {} left out ...]", counted(all - quoted_lines, "line")));
  }
  const char* title = cited                  ? "Cited, and found in the log"
                      : group.names_an_error ? "From the log"
                                             : "The log's last lines";
  return fmt::format("\n{}:\n\n{}", title, fenced_block(lines));
}

std::string sightings_of(const FlakeGroup& group, std::size_t most) {
  std::vector<std::string> links;
  for (const FailedJob* job : group.flakes | std::views::reverse) {
    if (links.size() == most) break;
    links.push_back(
        fmt::format("{} on {} ({})", markdown_link(day_text(failure_time(*job)), job->url),
                    markdown_text(cut(job->branch, 80)), markdown_text(utf8_prefix(job->sha, 7))));
  }
  const std::size_t more = group.flakes.size() - links.size();
  return fmt::format("\nSeen {}{}.\n", join(links, ", "),
                     more > 0 ? fmt::format(", and {} before", counted(more, "time")) : "");
}

std::string excerpt_of(const FailedJob& job, std::size_t most_lines) {
  if (most_lines == 0 || !has_log(job)) return "";
  std::vector<std::string> lines;
  for (const std::string_view line : split(trim(job.excerpt), '\n')) lines.emplace_back(line);
  if (const std::size_t all = lines.size(); all > most_lines) {
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(most_lines));
    lines.insert(lines.begin(),
                 fmt::format("[... {} left out ...]", counted(all - most_lines, "line")));
  }
  return fmt::format("\n<details><summary>Log excerpt</summary>\n\n{}\n</details>\n",
                     fenced_block(lines));
}

std::string group_body(const FlakeGroup& group, const Room& room) {
  return facts_of(group) + evidence_of(group) + sightings_of(group, room.sightings) +
         excerpt_of(*group.example, room.excerpt_lines);
}

std::string whole_report(const FlakyReport& report, const Room& room) {
  std::string text =
      fmt::format("## Flaky jobs in {}, {}\n\n**{}**\n{}",
                  markdown_link(cut(report.scan.repository, line_bytes), report.scan.url),
                  span_text(report.period), markdown_text(conclusion_of(report)),
                  quoted_notices(notices_of(report)));
  text += table_section("Like failures, by time lost", group_table(report.groups), room.rows);
  const std::size_t shown = std::min(room.groups, report.groups.size());
  for (std::size_t at = 0; at < shown; ++at) {
    const FlakeGroup& group = report.groups[at];
    text += fmt::format("\n#### `{}` {}\n{}", group.ids.front(), markdown_text(group.title),
                        group_body(group, room));
  }
  text += left_out(report.groups.size(), shown, "smaller group");
  text += table_section("Gone since the period before", group_table(report.gone), room.rows);
  text += table_section("By workflow", share_table("Workflow", report.workflows), room.rows);
  text += table_section("By job", share_table("Job", report.jobs), room.rows);
  text += table_section("By cause", share_table("Cause", report.causes), room.rows);
  return text + "\n" + markdown_text(method_of(report)) + "\n";
}

std::string issues_in(const FlakyReport& report, const Room& room) {
  std::string text;
  const std::size_t shown = std::min(room.groups, report.groups.size());
  for (std::size_t at = 0; at < shown; ++at) {
    const FlakeGroup& group = report.groups[at];
    text += fmt::format(
        "{}# Flaky: {}\n\n<!-- assay flaky group {} -->\n\nIn {}, from {}, this failed and then "
        "passed on the same commit.\n{}{}\n{}\n",
        at == 0 ? "" : "\n---\n\n", markdown_text(group.title), group.ids.front(),
        markdown_link(cut(report.scan.repository, line_bytes), report.scan.url),
        span_text(report.period), quoted_notices(cautions_of(report.scan)), group_body(group, room),
        markdown_text(method_of(report)));
  }
  return text;
}

// Shows ever less of each list until the text fits. It is never cut within a block.
std::string fitted(Room room, const std::function<std::string(const Room&)>& write) {
  const auto less = [](std::size_t count) { return count * 3 / 4; };
  std::string text = write(room);
  while (text.size() > most_issue_bytes && room.groups + room.rows + room.excerpt_lines > 0) {
    if (room.groups > 1) {
      room.groups = less(room.groups);
    } else if (room.rows + room.excerpt_lines > 0) {
      room = {room.groups, less(room.rows), std::min<std::size_t>(room.sightings, 5),
              less(room.excerpt_lines)};
    } else {
      room.groups = 0;
    }
    text = write(room);
  }
  return text;
}

}  // namespace

std::string fenced_block(const std::vector<std::string>& lines) {
  std::string body;
  for (const std::string& each : lines) {
    body += cut(printable(utf8_prefix(each, 2 * line_bytes)), line_bytes) + "\n";
  }
  std::string fence = "```";
  while (body.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}text\n{1}{0}\n", fence, body);
}

std::string markdown_link(std::string_view text, std::string_view address) {
  const std::string safe = web_address(address);
  return safe.empty() ? markdown_text(text) : fmt::format("[{}]({})", markdown_text(text), safe);
}

std::string flaky_markdown(const FlakyReport& report, std::optional<std::size_t> top) {
  return whole_report(report, {.groups = top.value_or(SIZE_MAX)});
}

std::string flaky_digest(const FlakyReport& report, std::optional<std::size_t> top) {
  if (report.clean()) return "";
  const std::size_t groups = std::min(top.value_or(digest_groups), report.groups.size());
  return fitted({.groups = groups, .rows = 20}, [&](const Room& room) {
    return "<!-- assay flaky digest -->\n" + whole_report(report, room);
  });
}

std::string flaky_issues(const FlakyReport& report, std::size_t top) {
  const std::size_t groups = std::min(top, report.groups.size());
  return fitted({.groups = groups, .rows = 0, .sightings = 20, .excerpt_lines = 60},
                [&](const Room& room) {
                  return issues_in(report, room) + left_out(groups, room.groups, "smaller group");
                });
}

}  // namespace assay::flaky
