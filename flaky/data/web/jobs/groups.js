import { asked, note } from "../../../../harness/data/web/parts/address.js";
import { inParts } from "../../../../harness/data/web/parts/controls.js";
import { fill, h, named } from "../../../../harness/data/web/parts/dom.js";
import { counted, moment, shortened } from "../../../../harness/data/web/parts/format.js";
import { highlighted } from "../../../../harness/data/web/parts/highlight.js";
import { table } from "../../../../harness/data/web/parts/table.js";
import { linked, timeLost, trendChip } from "./figures.js";

const NO_LOG = {
  kept: "The log is empty.",
  expired: "The log has expired.",
  unreadable: "The log could not be read.",
  not_fetched: "The scan did not fetch this log.",
};

const searched = new WeakMap();

/** Whether each word stands somewhere in the group, its logs included. */
export function groupHolds(group, words) {
  if (words.length === 0) return true;
  if (!searched.has(group)) {
    const parts = group.seen.flatMap((job) => [job.branch, job.sha, job.excerpt]);
    const all = [
      group.ids,
      group.title,
      group.jobs,
      group.cause?.text,
      group.trend.direction,
      parts,
    ];
    searched.set(group, all.flat().join("\n").toLowerCase());
  }
  return words.every((word) => searched.get(group).includes(word));
}

function excerptOf(job, group) {
  const from = h("h3", "Log of ", named(job.job), ` at ${job.sha.slice(0, 7)}`);
  if (!job.excerpt) return [from, h("p.note", NO_LOG[job.log])];
  const cited = job.diagnosis?.citations ?? [];
  const quotes = cited.length > 0 ? cited : group.names_an_error ? group.lines : [];
  const dropped = job.diagnosis?.dropped_citations.length ?? 0;
  return [
    from,
    h("pre", { tabindex: 0 }, highlighted(job.excerpt, quotes)),
    cited.length > 0 && h("p.note", "Marked: what the classifier cited."),
    dropped > 0 && h("p.note", `Dropped, as not in the log: ${counted(dropped, "citation")}.`),
  ];
}

function bodyOf(group) {
  const log = h("div.log");
  const show = (job) => {
    fill(log, excerptOf(job, group));
    requestAnimationFrame(() => {
      const mark = log.querySelector("mark");
      if (mark) mark.parentElement.scrollTop = mark.offsetTop - 120;
    });
  };
  show(group.seen[group.example]);
  const facts = [
    ["Cause", group.cause?.text],
    ["Why", group.cause?.explanation],
    ["Mitigation", group.cause?.mitigation],
    ["Rerun", group.rerun],
    ["Trend", group.trend.text],
    ["Id", group.id],
  ].filter(([, fact]) => fact);
  const time = (title, key) => ({
    title,
    value: (job) => job[key],
    show: (job) => timeLost(job[key]),
  });
  const columns = [
    {
      title: "Failed (UTC)",
      text: true,
      value: (job) => job.time,
      show: (job) => linked(moment(job.time), job.url),
    },
    { title: "Job", text: true, value: (job) => `${job.workflow} / ${job.job}` },
    { title: "Branch", text: true, value: (job) => job.branch },
    { title: "Commit", value: (job) => job.sha.slice(0, 7) },
    { title: "Reruns", value: (job) => job.reruns },
    time("Waiting", "waiting_seconds"),
    time("Compute", "compute_seconds"),
    {
      title: "Log",
      show: (job) => h("button", { type: "button", onclick: () => show(job) }, "Show"),
    },
  ];
  return [
    h(
      "dl",
      facts.map(([name, fact]) => [h("dt", name), h("dd", { dir: "auto" }, fact)]),
    ),
    log,
    table(`seen-${group.id}`, columns, group.seen, { by: "Failed (UTC)", falling: true, part: 10 }),
  ];
}

function entryOf(group) {
  const body = h("div.opened");
  const open = group.ids.includes(asked("group"));
  if (open) fill(body, bodyOf(group));
  const ontoggle = ({ target }) => {
    if (target.open && !body.firstChild) fill(body, bodyOf(group));
    if (target.open || asked("group") === group.id) note({ group: target.open ? group.id : "" });
  };
  const where = group.jobs.length > 2 ? counted(group.jobs.length, "job") : group.jobs.join(", ");
  return h(
    "details.group",
    { "data-id": group.id, open, "data-target": open, ontoggle },
    h(
      "summary",
      h("code.what", { dir: "auto" }, group.title),
      h("b.lost", { title: "Waiting" }, timeLost(group.waiting_seconds)),
      h(
        "span.about",
        trendChip(group.trend),
        group.cause && h("span.chip", named(shortened(group.cause.text, 60))),
        h("span.note", `${counted(group.failures, "time")} in `, named(where)),
      ),
    ),
    body,
  );
}

export function groupList(id, groups) {
  const list = h("div", { id });
  return [list, inParts(list, groups, entryOf, 25)];
}
