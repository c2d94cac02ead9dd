import { asked } from "../../../../harness/data/web/parts/address.js";
import { card, controls, searchBox, tile } from "../../../../harness/data/web/parts/controls.js";
import { fill, h } from "../../../../harness/data/web/parts/dom.js";
import { count, counted, moment, percent } from "../../../../harness/data/web/parts/format.js";
import { start } from "../../../../harness/data/web/parts/shell.js";
import { table } from "../../../../harness/data/web/parts/table.js";
import { daysChart } from "./days.js";
import { linked, report, TRENDS, timeLost, trendChip } from "./figures.js";
import { groupHolds, groupList } from "./groups.js";

function tiles() {
  const { total } = report;
  const share = (part) => percent(total.builds > 0 ? part / total.builds : null);
  const of = (part) => `${count(part)} of ${counted(total.builds, "build")}`;
  return h(
    "div.tiles",
    tile("Waiting", timeLost(total.waiting_seconds), "first start to last end"),
    tile("Compute", timeLost(total.compute_seconds), "the sum over tries"),
    tile("Flaky builds", share(total.flaky_builds), of(total.flaky_builds)),
    tile("Builds rerun", share(total.rerun_builds), of(total.rerun_builds)),
    tile("Reruns until green", count(total.reruns), `for ${counted(total.failures, "failure")}`),
  );
}

function shareCard(kind, shares, words) {
  const name = (row) => [row.workflow, row.name].filter(Boolean).join(" / ");
  const rows = shares.filter((row) => words.every((one) => name(row).toLowerCase().includes(one)));
  const figure = (title, value, write) => ({ title, value, show: (row) => write(value(row)) });
  const columns = [
    { title: kind, text: true, value: name },
    figure("Waiting", (row) => row.waiting_seconds, timeLost),
    figure("Compute", (row) => row.compute_seconds, timeLost),
    figure("Flaky builds", (row) => row.flaky_builds, count),
    figure("Of its builds", (row) => (row.builds ? row.flaky_builds / row.builds : null), percent),
    figure("Reruns", (row) => row.reruns, count),
    {
      title: "Trend",
      value: (row) => -TRENDS.indexOf(row.trend.direction),
      show: (row) => trendChip(row.trend) ?? "–",
    },
  ];
  const id = kind.toLowerCase();
  const order = { by: "Waiting", falling: true, part: 25 };
  return rows.length > 0 && card(`By ${id}`, table(`${id}s`, columns, rows, order));
}

function lists() {
  const words = asked("q").toLowerCase().split(/\s+/).filter(Boolean);
  const [groups, gone] = [report.groups, report.gone].map((all) =>
    all.filter((group) => groupHolds(group, words)),
  );
  return [
    report.groups.length > 0 &&
      card(
        "Like failures, by time lost",
        groups.length > 0 ? groupList("groups", groups) : h("p.note", "None has these words."),
      ),
    gone.length > 0 && card("Gone since the period before", groupList("gone", gone)),
    shareCard("Workflow", report.workflows, words),
    shareCard("Job", report.jobs, words),
    shareCard("Cause", report.causes, words),
  ];
}

function draw() {
  const found = h("div", lists());
  const any = report.total.failures > 0;
  return [
    h("p.conclusion", report.conclusion),
    report.notices.map((notice) => h("p.notice", notice)),
    tiles(),
    any && card("Time lost by day", daysChart()),
    any && controls(searchBox("Error, job, branch or cause  ( / )", () => fill(found, lists()))),
    found,
    h("p.note", report.method),
  ];
}

start({
  title: ["Flaky jobs in ", linked(report.repository, report.url)],
  subtitle: `${moment(report.period.since)} to ${moment(report.period.until)} UTC`,
  searchView: "jobs",
  views: [{ name: "jobs", title: "Flaky jobs", draw }],
});
