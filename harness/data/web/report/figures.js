import { tile } from "../parts/controls.js";
import { decimal } from "../parts/format.js";
import { estimate, estimateColumn } from "../parts/table.js";
import { report } from "./runs.js";

/** A figure of a run, a pair or a point of history. One with no interval has both ends at its value. */
export function valueIn(holder, { name }) {
  const found = holder[name] ?? holder.calibration?.[name];
  if (typeof found === "number") return { value: found, low: found, high: found };
  return found?.value == null ? null : found;
}

export function figureColumn(figure) {
  if (figure.is_of_counts) {
    return estimateColumn(figure.title, (row) => valueIn(row, figure), figure.style);
  }
  const value = (row) => valueIn(row, figure)?.value;
  return { title: figure.title, hint: figure.meaning, value, show: (row) => decimal(value(row)) };
}

export function figureTiles(run) {
  return report.figures
    .filter((figure) => figure.is_of_counts)
    .map((figure) => tile(figure.title, estimate(valueIn(run, figure), figure.style)));
}

export function leadingFigures() {
  return report.figures.filter((figure) => figure.on_leaderboard);
}
