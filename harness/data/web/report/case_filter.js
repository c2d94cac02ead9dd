import { asked } from "../parts/address.js";
import { correctionOf } from "./corrections.js";
import {
  answerOf,
  caseIds,
  confidenceOf,
  hasSets,
  isRight,
  labelNames,
  lackedBy,
  membersOf,
  rowsOf,
  rowsOfCase,
  textOf,
} from "./rows.js";
import { ranked, runNamed, runs } from "./runs.js";

/** The run that "fixed" and "broken" are against: the one asked for, else the best other. */
export function baseFor(run) {
  const base = runNamed(asked("base"));
  return base && base !== run ? base : ranked.find((other) => other !== run);
}

function shareRight(rows, item) {
  const repeats = rowsOfCase(rows, item);
  return repeats.filter((row) => isRight(rows, row)).length / repeats.length;
}

/** Every answer that any run gave to a case, as [rows, row]. */
export function everyAnswer(item) {
  return runs.map(rowsOf).flatMap((rows) => rowsOfCase(rows, item).map((row) => [rows, row]));
}

/** [value, text, test(row)] for each outcome that makes sense for this run. */
export function outcomesFor(run) {
  const rows = rowsOf(run);
  const error = labelNames().indexOf("(error)");
  const isFirst = (row) => rows.first[rows.case[row]] === row;
  const ofCase = (test) => (row) => isFirst(row) && test(rows.case[row]);
  const base = baseFor(run);
  const gain = (item) => shareRight(rows, item) - shareRight(rowsOf(base), item);
  const answers = (item) => new Set(everyAnswer(item).map(([each, row]) => each.predicted[row]));
  return [
    ["", "All", () => true],
    ["wrong", "Wrong", (row) => !isRight(rows, row)],
    ["right", "Right", (row) => isRight(rows, row)],
    ["error", "No verdict", (row) => rows.predicted[row] === error],
    ["invented", "With an invented quote", (row) => rows.invented.has(row)],
    base && [
      "all-wrong",
      "Every classifier is wrong",
      ofCase((item) => !everyAnswer(item).some((answer) => isRight(...answer))),
    ],
    base && ["disagree", "Classifiers disagree", ofCase((item) => answers(item).size > 1)],
    base && ["fixed", `Fixed since ${base.classifier}`, ofCase((item) => gain(item) > 0)],
    base && ["broken", `Broken since ${base.classifier}`, ofCase((item) => gain(item) < 0)],
    run.stability && [
      "flaky",
      "Changes between repeats",
      ofCase((item) => shareRight(rows, item) % 1 > 0),
    ],
    ["marked", "Marked as mislabelled", ofCase((item) => correctionOf(caseIds()[item]))],
  ].filter(Boolean);
}

function testsFor(run) {
  const rows = rowsOf(run);
  const tests = [outcomesFor(run).find(([value]) => value === asked("outcome"))?.[2]];
  // Two labels of sets ask for the cases in which one was given in place of the other.
  const isSwap =
    hasSets && asked("label") && asked("predicted") && asked("label") !== asked("predicted");
  for (const [key, column, other] of [
    ["label", rows.gold, rows.predicted],
    ["predicted", rows.predicted, rows.gold],
  ]) {
    const label = labelNames().indexOf(asked(key));
    const has = (row) => (isSwap ? lackedBy(other[row], column[row]) : membersOf(column[row]));
    const isNone = (row) => asked(key) === "(none)" && has(row).length === 0;
    if (asked(key))
      tests.push(
        (row) => has(row).includes(label) || isNone(row) || (!isSwap && column[row] === label),
      );
  }
  if (asked("slice") && asked("value")) {
    const slice = rows.slices.find(({ name }) => name === asked("slice"));
    const value = slice?.values.indexOf(asked("value"));
    tests.push((row) => value >= 0 && slice.column[row] === value);
  }
  const floor = Number(asked("under"));
  if (asked("under")) tests.push((row) => (confidenceOf(rows, row) ?? 1) < floor);
  const sought = asked("q").trim().split(/\s+/).filter(Boolean);
  for (const word of sought) {
    const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "iu");
    const text = (row) => textOf(rows.case[row]) ?? answerOf(run, row).text ?? "";
    tests.push((row) => pattern.test(caseIds()[rows.case[row]]) || pattern.test(text(row)));
  }
  return tests.filter(Boolean);
}

// A label is likelier to be the mistake the more surely the classifiers agree on another.
function agreement(item) {
  const votes = new Map();
  for (const [rows, row] of everyAnswer(item)) {
    const label = rows.predicted[row];
    const weight = membersOf(label).some((member) => rows.classes.includes(member))
      ? (confidenceOf(rows, row) ?? 0.5)
      : 0;
    votes.set(label, (votes.get(label) ?? 0) + weight);
  }
  return Math.max(...votes.values());
}

function sortKey(rows) {
  if (asked("sort") === "unsure") return (row) => confidenceOf(rows, row) ?? 2;
  if (asked("sort") === "file") return (row) => row;
  if (asked("outcome") === "all-wrong") return (row) => -agreement(rows.case[row]);
  return (row) => (isRight(rows, row) ? 2 : 0) - (confidenceOf(rows, row) ?? 0);
}

/** The run's rows that the address asks for, in its order. */
export function matchingRows(run) {
  const rows = rowsOf(run);
  const [tests, keyOf] = [testsFor(run), sortKey(rows)];
  const keys = new Float32Array(rows.size);
  const found = [];
  for (let row = 0; row < rows.size; row++) {
    if (!tests.every((test) => test(row))) continue;
    keys[row] = keyOf(row);
    found.push(row);
  }
  return found.sort((a, b) => keys[a] - keys[b]);
}
