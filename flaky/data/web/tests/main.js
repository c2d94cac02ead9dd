import { asked, linkTo } from "../../../../harness/data/web/parts/address.js";
import {
  card,
  controls,
  inParts,
  searchBox,
  tile,
} from "../../../../harness/data/web/parts/controls.js";
import { fill, h, named } from "../../../../harness/data/web/parts/dom.js";
import { count, counted, moment } from "../../../../harness/data/web/parts/format.js";
import { start } from "../../../../harness/data/web/parts/shell.js";
import { analysis, searched, VERDICTS } from "./analysis.js";
import { clusterEntry, testEntry, testLink } from "./entries.js";
import { stripKey } from "./strip.js";

const MOST_OPEN = 10;

// What a link points to is shown even if it is far down.
function listCard(id, title, items, draw, part, target) {
  if (items.length === 0) return null;
  const place = items.findIndex((item) => item.id === target);
  if (place >= part) items.unshift(...items.splice(place, 1));
  const list = h("div", { id });
  return card(`${title}: ${count(items.length)}`, list, inParts(list, items, draw, part));
}

function clustersCard(holds) {
  const textsOf = (cluster) => [
    cluster.id,
    cluster.title,
    cluster.trace,
    ...cluster.tests.map((test) => test.id),
  ];
  const clusters = analysis.clusters
    .filter((cluster) => holds(() => textsOf(cluster)))
    .sort((a, b) => b.is_new - a.is_new);
  const fresh = clusters.filter((cluster) => cluster.is_new);
  const opened = new Set(analysis.has_baseline ? fresh.slice(0, MOST_OPEN) : clusters.slice(0, 1));
  const draw = (cluster) => clusterEntry(cluster, opened.has(cluster));
  return listCard("clusters", "Root causes", clusters, draw, MOST_OPEN + 2, asked("cluster"));
}

function quarantineCard(holds) {
  const line = ({ test, clean_passes: passes, needed, issue_url: issue }) =>
    h(
      "div.member",
      h("span", testLink(test)),
      h("progress", { value: passes, max: needed, "aria-label": "Clean passes" }),
      h(
        "small",
        `${passes} of ${needed} clean passes`,
        /^https?:\/\//.test(issue) && [" · ", h("a", { href: issue }, "issue")],
      ),
    );
  const shown = analysis.quarantined.filter(({ test }) => holds(() => [test]));
  return listCard("quarantined", "In quarantine", shown, line, 20);
}

function results() {
  const holds = searched();
  const only = asked("verdict");
  const tests = analysis.tests.filter((test) =>
    holds(() => [test.id, ...test.clusters.map((cluster) => cluster.title)]),
  );
  const groups = VERDICTS.filter(([verdict]) => !only || only === verdict).map(
    ([verdict, title]) => {
      const some = tests
        .filter((test) => test.verdict === verdict)
        .sort((a, b) => b.is_new - a.is_new);
      return listCard(
        verdict,
        title,
        some,
        testEntry,
        verdict === "stable" && !only ? 10 : 30,
        asked("test"),
      );
    },
  );
  const resolved = analysis.resolved.filter((id) => holds(() => [id]));
  const others = only
    ? []
    : [
        quarantineCard(holds),
        listCard(
          "resolved",
          "Resolved since the baseline",
          resolved,
          (id) => h("p", named(id)),
          20,
        ),
      ];
  const cards = [
    !only && clustersCard(holds),
    ...groups.slice(0, 2),
    ...others,
    ...groups.slice(2),
  ].filter(Boolean);
  return cards.length > 0 ? cards : card("", h("p", "Nothing matches."));
}

function draw() {
  const found = h("div", results());
  const verdictTile = ([verdict, title]) => {
    const chosen = asked("verdict") === verdict;
    const number = analysis.tests.filter((test) => test.verdict === verdict).length;
    const href = linkTo("tests", { verdict: chosen ? "" : verdict, q: asked("q") });
    return tile(title, count(number), null, {
      href,
      id: `only-${verdict}`,
      "aria-current": chosen && "true",
    });
  };
  return [
    h("p.conclusion", { id: "conclusion" }, analysis.headline),
    h("div.tiles", VERDICTS.map(verdictTile)),
    controls(
      searchBox("A test or an error; press /", () => fill(found, results())),
      stripKey(),
    ),
    found,
    analysis.causes && h("p.note", analysis.causes),
  ];
}

const { runs, tests, older_runs: older } = analysis;
const facts = [
  counted(tests.length, "test"),
  `${counted(runs.length, "run")} from ${moment(runs[0].time)} to ${moment(runs.at(-1).time)} UTC`,
  older > 0 && `${counted(older, "older run")} left out`,
  `assay ${analysis.version}`,
];

start({
  title: "Test history",
  subtitle: facts.filter(Boolean).join(" · "),
  searchView: "tests",
  views: [{ name: "tests", title: "Tests", draw }],
});
