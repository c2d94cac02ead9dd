import { tile } from "../parts/controls.js";
import { decimal, percent } from "../parts/format.js";
import { shareDomain, shareTick } from "../parts/scales.js";
import { estimate, estimateColumn } from "../parts/table.js";
import { leader, report } from "./runs.js";

/** A figure of a run, a pair or a point of history. One with no interval has both ends at its value. */
export function valueIn(holder, { name }) {
  const found = holder[name] ?? holder.calibration?.[name];
  if (typeof found === "number") return { value: found, low: found, high: found };
  return found?.value == null ? null : found;
}

/** A value of the leading figure. */
export const leadingText = leader.style === "percent" ? percent : decimal;

/** The size of a difference in it, and the unit that goes after that. */
export const gapText = (gap) =>
  leader.style === "percent" ? (100 * gap).toFixed(1) : decimal(gap);
export const gapUnit = leader.style === "percent" ? " points" : "";

/** Its title, within a sentence. */
export const leadingName = leader.title.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());

export function figureAxis(figure, values, title = figure.title) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return {
    domain: least >= 0 && most <= 1 ? shareDomain(values) : [least - 0.05, most + 0.05],
    tick: figure.style === "percent" ? shareTick : (value) => decimal(value, 2),
    title,
  };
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
