// A suite's page holds a report for each column of its table, and shows one at a time.
import { asked } from "../parts/address.js";
import { block } from "../parts/blocks.js";
import { controls, menu } from "../parts/controls.js";
import { h } from "../parts/dom.js";

/** Null unless the runs are a suite. */
export const suite = block("suite");

function askedColumn() {
  return suite?.columns[Number(asked("column"))] ? Number(asked("column")) : 0;
}

const shownColumn = askedColumn();

// Every module has read its data by now, so another column starts the page afresh.
addEventListener("hashchange", (event) => {
  if (askedColumn() === shownColumn) return;
  event.stopImmediatePropagation();
  location.reload();
});

/** A block of the report that is shown. */
export function reportBlock(name) {
  return block(suite ? `${shownColumn}-${name}` : name);
}

export function cellsOf({ corpus, per_label: size }) {
  return suite.cells.filter((cell) => cell.corpus === corpus && cell.per_label === size);
}

export function columnMenu() {
  const title = ({ corpus, per_label: size }) => (size ? `${corpus}, ${size} a label` : corpus);
  const options = suite.columns.map((column, at) => [String(at), title(column)]);
  const cleared = ["case", "label", "predicted", "slice", "value", "base"].map((key) => [key, ""]);
  const settings = { current: String(shownColumn), resets: Object.fromEntries(cleared) };
  return [
    options.length > 1 && controls(menu("column", "Corpus", options, settings)),
    cellsOf(suite.columns[shownColumn]).some((cell) => cell.draws > 1) &&
      h("p.note", "These views show the first draw or seed of each cell."),
  ];
}
