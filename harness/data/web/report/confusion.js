import { asked, linkTo } from "../parts/address.js";
import { card, controls, menu } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { count, percent } from "../parts/format.js";
import { table } from "../parts/table.js";
import { heatMap } from "./heat_map.js";
import { confusedTogether } from "./ordering.js";
import { labelRows, labelsTable } from "./breakdown.js";
import { hasSets, labelNames, lackedBy, membersOf, rowsOf } from "./rows.js";
import { chosenRun, runMenu } from "./runs.js";

const MOST_LABELS = 200;
const FEW_LABELS = 12;

function add(counts, key, amount) {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

function tally(rows) {
  const labels = labelNames().length;
  const [counts, sizes] = [new Map(), new Map()];
  for (let row = 0; row < rows.size; row++) {
    const [gold, predicted] = [rows.gold[row], rows.predicted[row]];
    for (const label of membersOf(gold)) add(sizes, label, 1);
    // Of sets, each label that was missed goes with each that was given in its place.
    for (const missed of hasSets ? lackedBy(predicted, gold) : [gold]) {
      for (const given of hasSets ? lackedBy(gold, predicted) : [predicted]) {
        add(counts, missed * labels + given, 1);
      }
    }
  }
  const cells = [...counts].map(([key, number]) => {
    const gold = Math.floor(key / labels);
    return { gold, predicted: key % labels, count: number, share: number / sizes.get(gold) };
  });
  return { cells, sizes };
}

function mostConfused(labels, mistakes, most) {
  const involved = new Map();
  for (const cell of mistakes) {
    add(involved, cell.gold, cell.count);
    add(involved, cell.predicted, cell.count);
  }
  const byMistakes = [...labels].sort((a, b) => (involved.get(b) ?? 0) - (involved.get(a) ?? 0));
  const kept = new Set(byMistakes.slice(0, most));
  return labels.filter((label) => kept.has(label));
}

function mistakesTable(mistakes, linkOf) {
  const names = labelNames();
  const label = (title, key) => ({
    title,
    text: true,
    value: (cell) => names[cell[key]],
    show: (cell) => named(names[cell[key]]),
  });
  const columns = [
    label(hasSets ? "Missed" : "Gold", "gold"),
    label(hasSets ? "Given instead" : "Predicted", "predicted"),
    {
      title: "Cases",
      value: (cell) => cell.count,
      show: (cell) => h("a", { href: linkOf(cell) }, count(cell.count)),
    },
    {
      title: "Of gold",
      value: (cell) => cell.share,
      show: (cell) => percent(cell.share),
    },
  ];
  return table("mistakes", columns, mistakes, { by: "Cases", falling: true, part: 12 });
}

export function drawConfusion() {
  const run = chosenRun();
  const rows = rowsOf(run);
  const names = labelNames();
  const { cells, sizes } = tally(rows);
  const mistakes = cells.filter((cell) => cell.gold !== cell.predicted);
  const all = rows.classes.length;
  const half = all <= 8 && mistakes.length > 0;
  const shown = mostConfused(
    rows.classes,
    mistakes,
    Math.min(Number(asked("top")) || all, MOST_LABELS),
  );
  const isOrdinal = run.kind === "ordinal";
  const order = asked("order") || (all > FEW_LABELS && !isOrdinal ? "confusion" : "name");
  const ordered = order === "name" ? shown : confusedTogether(shown, cells, sizes);
  const linkOf = (cell) =>
    linkTo("cases", { label: names[cell.gold], predicted: names[cell.predicted] });
  if (hasSets) {
    const swaps = mistakesTable(mistakes, linkOf);
    return [
      controls(runMenu()),
      card("What is given in place of what", mistakes.length > 0 ? swaps : h("p", "Nothing is.")),
      card("Each label's counts", labelsTable("counts", labelRows(run.per_class))),
    ];
  }
  const tops = [15, 30, 60]
    .filter((top) => top < all)
    .map((top) => [`${top}`, `The ${top} most confused`]);
  return [
    controls(
      runMenu(),
      menu("scale", "Show", [
        ["", "Counts"],
        ["rows", "Shares of each row"],
      ]),
      menu(
        "order",
        "Order",
        [
          ["confusion", "Confused together"],
          ["name", isOrdinal ? "Along the scale" : "By name"],
        ],
        { current: order },
      ),
      tops.length > 0 &&
        menu("top", "Labels", [
          ["", all > MOST_LABELS ? `The ${MOST_LABELS} most confused` : `All ${all}`],
          ...tops,
        ]),
    ),
    h(
      half ? "div.halves" : "div",
      card(
        "Confusion matrix",
        h(
          "p.note",
          "A click on a cell lists its cases. ",
          shown.length < all &&
            `It shows ${shown.length} of ${count(all)} labels; the table below has every mistake.`,
        ),
        heatMap({
          cells,
          rows: ordered.filter((label) => sizes.has(label)),
          columns: [...ordered, ...rows.labels.slice(all)],
          byRows: asked("scale") === "rows",
          linkOf,
          half,
        }),
      ),
      mistakes.length > 0 && card("The commonest mistakes", mistakesTable(mistakes, linkOf)),
    ),
  ];
}
