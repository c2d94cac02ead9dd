import { h, named } from "../parts/dom.js";
import { counted, percent } from "../parts/format.js";
import { pairOf, ranked } from "./runs.js";

function names(list) {
  const shown = list.slice(0, 3).map((run) => h("b", named(run.classifier)));
  if (list.length > shown.length) shown.push(`${list.length - shown.length} more`);
  return shown.map((name, at) => [at === 0 ? "" : at === shown.length - 1 ? " or " : ", ", name]);
}

function inPoints(share) {
  return (100 * share).toFixed(1);
}

/** Who leads, and whether the corpus can tell. */
export function conclusion() {
  const [best, second] = ranked;
  const { value, low, high } = best.accuracy;
  const cases = counted(best.cases, "case");
  if (!second) {
    const range = `${percent(low)} and ${percent(high)}`;
    return [
      names([best]),
      ` is right on ${percent(value)} of ${cases}; on more like them, expect between ${range}.`,
    ];
  }
  const leads = [names([best]), ` leads with ${percent(value)}`];
  const pair = pairOf(second, best);
  if (pair?.verdict === "not_judged") return `${pair.headline}.`;
  if (second.tied_with_best == null || !pair) {
    return [
      leads,
      ", but ",
      names([second]),
      " was scored on other cases or labels, so they cannot be compared.",
    ];
  }
  const gap = pair.turn(pair.accuracy);
  if (second.tied_with_best) {
    const tied = names(ranked.filter((run) => run.tied_with_best));
    const needed = pair.detectable
      ? `: the gap is ${inPoints(gap.value)} points, and it takes about ${inPoints(pair.detectable)} to show reliably`
      : "";
    return [leads, `, but these ${cases} cannot tell it from `, tied, `${needed}.`];
  }
  const range = `${inPoints(gap.low)} to ${inPoints(gap.high)}`;
  return [
    leads,
    `, and these ${cases} can tell: it is ${inPoints(gap.value)} points (${range}) ahead of `,
    names([second]),
    ".",
  ];
}
