import { linkTo } from "../parts/address.js";
import { card, controls } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { estimateColumn, table } from "../parts/table.js";
import { figureColumn, figureTiles } from "./figures.js";
import { hasSets } from "./rows.js";
import { chosenRun, leader, runMenu } from "./runs.js";

const WHOLE = [0, 1];

/** A column of names, each a link to its cases. */
export function linkedColumn(title, nameOf, filterOf) {
  const show = (row) => h("a", { href: linkTo("cases", filterOf(row)) }, named(nameOf(row)));
  return { title, text: true, value: nameOf, show };
}

function perturbationsCard({ perturbations }) {
  const rows = Object.entries(perturbations ?? {}).map(([name, figures]) => ({ name, ...figures }));
  const columns = [
    { title: "Perturbation", text: true, value: (row) => row.name },
    estimateColumn("Verdicts changed", (row) => row.changed, "percent", WHOLE),
    estimateColumn("Accuracy left", (row) => row.accuracy, "percent", WHOLE),
    estimateColumn("Points", (row) => row.difference, "points"),
    countColumn("No answer", (row) => row.errors),
  ];
  return (
    rows.length > 0 && card("When the cases are perturbed", table("perturbations", columns, rows))
  );
}

export function countColumn(title, value) {
  return { title, value, show: (row) => count(value(row)) };
}

export function labelRows(perClass) {
  return Object.entries(perClass).map(([label, figures]) => ({ label, ...figures }));
}

export function sliceRows(slices) {
  return Object.entries(slices ?? {}).flatMap(([slice, values]) =>
    Object.entries(values).map(([value, figures]) => ({ slice, value, ...figures })),
  );
}

export function sliceColumns(filter = {}) {
  return [
    { title: "Slice", text: true, value: (row) => row.slice, show: (row) => named(row.slice) },
    linkedColumn(
      "Value",
      (row) => row.value,
      ({ slice, value }) => ({ ...filter, slice, value }),
    ),
    countColumn("Cases", (row) => row.n),
  ];
}

export function labelsTable(id, rows) {
  const counts = [
    countColumn("Missed", (row) => row.missed),
    countColumn("Extra", (row) => row.false_positives),
  ];
  const columns = [
    linkedColumn(
      "Label",
      (row) => row.label,
      ({ label }) => ({ label }),
    ),
    countColumn("Cases", (row) => row.support),
    ...(hasSets ? counts : []),
    estimateColumn("Precision", (row) => row.precision, "percent", WHOLE),
    estimateColumn("Recall", (row) => row.recall, "percent", WHOLE),
    estimateColumn("F1", (row) => row.f1, "decimal", WHOLE),
  ];
  return table(id, columns, rows, { by: "F1" });
}

export function drawBreakdown() {
  const run = chosenRun();
  const slices = sliceRows(run.slices);
  const title = hasSets ? "Exact match" : "Accuracy";
  const figures = [estimateColumn(title, (row) => row.accuracy, "percent", WHOLE)];
  if (leader.name !== "accuracy") figures.push(figureColumn(leader));
  return [
    controls(runMenu()),
    h("div.tiles", figureTiles(run)),
    card("By label", labelsTable("labels", labelRows(run.per_class))),
    perturbationsCard(run),
    slices.length > 0 && card("By slice", table("slices", [...sliceColumns(), ...figures], slices)),
  ];
}
