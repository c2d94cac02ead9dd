import { block } from "../parts/blocks.js";
import { card } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { count, counted, percent, pValue } from "../parts/format.js";
import { start } from "../parts/shell.js";
import { estimateColumn, table } from "../parts/table.js";
import { trendCards } from "./trends.js";

const found = block("monitor");
const { reference, periods } = found;

const nameColumn = (title, key) => ({
  title,
  text: true,
  value: (row) => row[key],
  show: (row) => named(row[key]),
});
const shareColumn = (title, value) => ({ title, value, show: (row) => percent(value(row)) });

const labels = Object.entries(found.verdict_shares)
  .map(([label, share]) => {
    const before = reference?.verdict_shares[label].value;
    return { label, share, before, moved: Math.abs(share.value - (before ?? 0)) };
  })
  .sort((a, b) => b.moved - a.moved);

function testsCard() {
  const rows = Object.entries(found.tests).map(([name, test]) => ({ name, ...test }));
  const columns = [
    nameColumn("Shift in", "name"),
    shareColumn("Size", (row) => row.size),
    { title: "p", value: (row) => row.p, show: (row) => pValue(row.p) },
    { title: "Drift", show: (row) => (row.drift ? h("strong", "yes") : "no") },
  ];
  return card("Against the reference", table("tests", columns, rows));
}

function labelsCard() {
  const columns = [
    nameColumn("Label", "label"),
    estimateColumn("Of the verdicts", (row) => row.share),
    reference && shareColumn("In the reference", (row) => row.before),
    found.corrected && estimateColumn("True share", (row) => found.shares[row.label]),
  ];
  return card("Labels", table("labels", columns.filter(Boolean), labels, { part: 10 }));
}

function topicCard({ words, share, reference_share: before, examples }) {
  return card(
    [
      words.length > 0 ? ["More of ", named(`"${words.join(", ")}"`)] : "Unfamiliar texts",
      `: ${percent(share)} of the texts, from ${percent(before)}`,
    ],
    h(
      "ul",
      examples.map((text) => h("li", named(text))),
    ),
  );
}

function periodsCard() {
  const shifted = (row) =>
    Object.keys(row.tests)
      .filter((name) => row.tests[name].drift)
      .join(", ");
  const columns = [
    nameColumn("Period", "period"),
    { title: "Verdicts", value: (row) => row.n, show: (row) => count(row.n) },
    { title: "Labelled", value: (row) => row.labelled, show: (row) => count(row.labelled) },
    estimateColumn("Accuracy", (row) => row.accuracy),
    reference && { title: "Drift in", text: true, value: shifted },
  ];
  return card(
    "By period",
    table("periods", columns.filter(Boolean), periods.toReversed(), { part: 12 }),
  );
}

function draw() {
  const [drift, accuracy] = found.findings;
  const notable = labels.slice(0, 4).map(({ label }) => label);
  return [
    card(named(drift), h("p", accuracy)),
    periods.length > 1 && trendCards(periods, notable),
    reference && testsCard(),
    found.topics.map(topicCard),
    labelsCard(),
    periods.length > 1 && periodsCard(),
  ];
}

start({
  title: "Monitor",
  subtitle: [
    counted(
      periods.reduce((sum, period) => sum + period.n, 0),
      "verdict",
    ),
    counted(periods.length, "period"),
  ].join(" · "),
  views: [{ name: "monitor", title: "Monitor", draw }],
});
