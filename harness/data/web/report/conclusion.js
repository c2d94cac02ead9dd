import { h, named } from "../parts/dom.js";
import { counted } from "../parts/format.js";
import { gapText, gapUnit, leadingName, leadingText } from "./figures.js";
import { leader, merit, pairOf, ranked } from "./runs.js";

function names(list) {
  const shown = list.slice(0, 3).map((run) => h("b", named(run.classifier)));
  if (list.length > shown.length) shown.push(`${list.length - shown.length} more`);
  return shown.map((name, at) => [at === 0 ? "" : at === shown.length - 1 ? " or " : ", ", name]);
}

/** Who leads, and whether the corpus can tell. */
export function conclusion() {
  const [best, second] = ranked;
  const { value, low, high } = best[leader.name];
  const figure = leader.name === "accuracy" ? "" : `${leadingName} `;
  const cases = counted(best.cases, "case");
  if (!second) {
    const range = `${leadingText(low)} and ${leadingText(high)}`;
    return [
      names([best]),
      figure ? ` has ${figure}${leadingText(value)} on` : ` is right on ${leadingText(value)} of`,
      ` ${cases}; on more like them, expect between ${range}.`,
    ];
  }
  const leads = [names([best]), ` leads with ${figure}${leadingText(value)}`];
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
  const difference = pair.turn(pair[leader.name]);
  const ends = [difference.low, difference.high].map(merit).sort((a, b) => a - b);
  const gap = `${gapText(merit(difference.value))}${gapUnit}`;
  if (second.tied_with_best) {
    const tied = names(ranked.filter((run) => run.tied_with_best));
    const needed = pair.detectable
      ? `: the gap is ${gap}, and it takes about ${gapText(pair.detectable)} to show reliably`
      : "";
    return [leads, `, but these ${cases} cannot tell it from `, tied, `${needed}.`];
  }
  const range = ends.map(gapText).join(" to ");
  return [
    leads,
    `, and these ${cases} can tell: it is ${gap} (${range}) ahead of `,
    names([second]),
    ".",
  ];
}
