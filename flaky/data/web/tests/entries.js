// The rows of tests and of clusters. Each opens, and links to those of the other kind.
import { asked, linkTo } from "../../../../harness/data/web/parts/address.js";
import { inParts } from "../../../../harness/data/web/parts/controls.js";
import { h, named } from "../../../../harness/data/web/parts/dom.js";
import {
  count,
  counted,
  decimal,
  moment,
  shortened,
} from "../../../../harness/data/web/parts/format.js";
import { table } from "../../../../harness/data/web/parts/table.js";
import { analysis } from "./analysis.js";
import { describeRun, OUTCOMES, strip } from "./strip.js";

// The body is drawn when it is first shown.
function opening(classes, id, { open, target }, summary, body) {
  const entry = h(
    `details.entry.${classes}`,
    { open, "data-id": id, "data-target": target },
    h("summary", summary),
  );
  const fillOnce = () =>
    entry.open && entry.children.length === 1 && entry.append(h("div.body", body()));
  entry.addEventListener("toggle", fillOnce);
  fillOnce();
  return entry;
}

export function testLink(id) {
  return h("a", { href: linkTo("tests", { test: id }) }, named(id));
}

function clusterLink(cluster) {
  return h(
    "a",
    { href: linkTo("tests", { cluster: cluster.id }) },
    h("code", cluster.id),
    " ",
    named(shortened(cluster.title, 120)),
  );
}

function verdictChip(test) {
  const bad = test.verdict === "regression";
  return h(
    "span.chip",
    { class: bad && "wrong" },
    test.is_new && analysis.has_baseline && "new ",
    test.verdict.replace("_", " "),
  );
}

function runsTable(test) {
  const rows = analysis.runs
    .map((run, at) => ({ ...run, at, outcome: OUTCOMES[test.strip[at]]?.name }))
    .filter((run) => run.outcome);
  const text = (title, value) => ({ title, text: true, value, show: (run) => named(value(run)) });
  const columns = [
    { title: "Time (UTC)", text: true, value: (run) => run.at, show: (run) => moment(run.time) },
    text("Outcome", (run) => run.outcome),
    text("Commit", (run) => `${run.commit.slice(0, 10)}${run.dirty ? " (dirty)" : ""}`),
    rows.some((run) => run.platform) && text("Platform", (run) => run.platform),
    rows.some((run) => run.runner) && text("Runner", (run) => run.runner),
    rows.some((run) => run.seed) && text("Seed", (run) => run.seed),
  ];
  return table(null, columns.filter(Boolean), rows, { by: "Time (UTC)", falling: true, part: 8 });
}

export function testEntry(test) {
  const target = asked("test") === test.id;
  const figures = [
    `failed ${count(test.failures)} of ${count(test.runs)}`,
    test.flake_rate > 0 && `score ${decimal(test.flake_rate, 2)}`,
  ];
  const isNew = test.is_new && analysis.has_baseline;
  const summary = [
    h("span", named(test.id), isNew && [" ", h("span.chip.wrong", "new")]),
    strip(test),
    h("small", figures.filter(Boolean).join(" · ")),
  ];
  return opening("test", test.id, { open: target, target }, summary, () => [
    h(
      "p",
      verdictChip(test),
      " ",
      named(test.reason),
      " ",
      h("small", `(${test.confidence} confidence)`),
    ),
    test.clusters.length > 0 && [
      h("h3", "Its failures"),
      test.clusters.map((cluster) => h("p", clusterLink(cluster))),
    ],
    runsTable(test),
  ]);
}

export function clusterEntry(cluster, open) {
  const target = asked("cluster") === cluster.id;
  const summary = [
    h(
      "span",
      cluster.is_new && [h("span.chip.wrong", "new"), " "],
      h("b", named(shortened(cluster.title, 200))),
    ),
    h(
      "small",
      `${counted(cluster.occurrences, "failure")} in ${counted(cluster.tests.length, "test")}`,
    ),
  ];
  return opening("cluster", cluster.id, { open: open || target, target }, summary, () => {
    const [first, last] = [cluster.first_run, cluster.last_run].map((at) =>
      describeRun(analysis.runs[at]),
    );
    const tests = h("div");
    const line = (test) =>
      h("div.member", h("span", testLink(test.id)), strip(test), h("span", verdictChip(test)));
    return [
      cluster.cause && h("p", h("b", "Likely cause: "), named(cluster.cause)),
      h("p.note", h("code", cluster.id), ` · first seen ${first} · last ${last}`),
      cluster.trace.trim() &&
        h(
          "pre",
          { tabindex: 0 },
          cluster.trace,
          cluster.trace_is_cut && "\n[… the rest is in the report]",
        ),
      tests,
      inParts(tests, cluster.tests, line, 8),
    ];
  });
}
