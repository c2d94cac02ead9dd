import { asked } from "../parts/address.js";
import { menu } from "../parts/controls.js";
import { reportBlock } from "./columns.js";

export const report = reportBlock("report");

/** As `--json` has them, each with its `number`. */
export const runs = report.runs.map((run, number) => ({ ...run, number }));

/** The figure that ranks and compares these runs. */
export const leader = report.figures[0];

/** A value or a difference of that figure, turned so that more is better. */
export function merit(value) {
  return leader.is_better_low ? -value : value;
}

export const ranked = [...runs].sort((a, b) => merit(b[leader.name].value - a[leader.name].value));

export function runNamed(name) {
  return runs.find((run) => run.classifier === name);
}

export function chosenRun() {
  return runNamed(asked("run")) ?? ranked[0];
}

export function runOptions(list = ranked) {
  return list.map((run) => [run.classifier, run.classifier]);
}

export function runMenu() {
  return (
    runs.length > 1 && menu("run", "Classifier", runOptions(), { current: chosenRun().classifier })
  );
}

function negated(figure) {
  return figure && { value: -figure.value, low: -figure.high, high: -figure.low };
}

/** The comparison of two runs, or undefined. Pass its differences through `turn`: b minus a. */
export function pairOf(a, b) {
  const between = (first, second) =>
    report.pairs.find((pair) => pair.a === first.classifier && pair.b === second.classifier);
  const [forward, backward] = [between(a, b), between(b, a)];
  if (forward) return { ...forward, turn: (figure) => figure, sides: ["a", "b"] };
  return backward && { ...backward, turn: negated, sides: ["b", "a"] };
}
