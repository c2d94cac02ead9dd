// Each run's rows, as columns. They are parsed only when a view needs them.
import { reportBlock } from "./columns.js";
import { report } from "./runs.js";

const made = new Map();

export function caseIds() {
  return reportBlock("cases").ids;
}

export function labelNames() {
  return reportBlock("cases").labels;
}

let members = null;

/** The classes that a label is made of: itself, unless a case may have several. */
export function membersOf(label) {
  members ??= new Map(reportBlock("cases").members);
  return members.get(label) ?? [label];
}

export const hasSets = report.runs[0].kind === "multi";

/** The classes of one label that another lacks. */
export function lackedBy(other, label) {
  return membersOf(label).filter((member) => !membersOf(other).includes(member));
}

/** Columns by row, sorted by case. Labels and cases are numbers; an absent confidence is -1. */
export function rowsOf(run) {
  if (made.has(run)) return made.get(run);
  const { columns, runs, ids } = reportBlock("cases");
  const stored = runs[run.number];
  const rows = {
    labels: [...stored.classes, ...stored.others],
    classes: stored.classes,
    invented: new Set(stored.invented),
    slices: stored.slices.map((slice) => ({ ...slice, column: columns[slice.column] })),
    first: new Int32Array(ids.length).fill(-1),
  };
  for (const name of ["case", "repeat", "gold", "predicted", "raw", "confidence"]) {
    rows[name] = columns[stored[name]];
  }
  rows.size = rows.case.length;
  for (let row = rows.size - 1; row >= 0; row--) rows.first[rows.case[row]] = row;
  made.set(run, rows);
  return rows;
}

/** A run's rows for one case: one for each repeat, and none if it did not have the case. */
export function rowsOfCase(rows, item) {
  const found = [];
  for (let row = rows.first[item]; rows.case[row] === item; row++) found.push(row);
  return found;
}

export function isRight(rows, row) {
  return rows.gold[row] === rows.predicted[row];
}

export function confidenceOf(rows, row) {
  return rows.confidence[row] < 0
    ? null
    : rows.confidence[row] / reportBlock("cases").confidence_steps;
}

function blockOf(item) {
  return Math.floor(item / report.cases_a_block);
}

export function textOf(item) {
  return reportBlock(`texts-${blockOf(item)}`)?.[item];
}

/** The explanation, quotes, reply, neighbours and so on of one row. */
export function answerOf(run, row) {
  return reportBlock(`answers-${run.number}-${blockOf(rowsOf(run).case[row])}`)?.[row] ?? {};
}
