import { h, svg } from "../../../../harness/data/web/parts/dom.js";
import { moment } from "../../../../harness/data/web/parts/format.js";
import { analysis } from "./analysis.js";

const HEIGHT = 16;
const FEWEST_PLACES = 30;

// Outcomes differ in height as well as colour.
export const OUTCOMES = {
  p: { name: "passed", classes: "passed", height: 7 },
  f: { name: "failed", classes: "failed", height: 16 },
  r: { name: "passed on a retry", classes: "retried", height: 12 },
  s: { name: "skipped", classes: "skipped", height: 2 },
};

function bar(letter, x, width, tip) {
  const { classes, height } = OUTCOMES[letter];
  return svg(`rect.${classes}`, { x, y: HEIGHT - height, width, height }, tip && svg("title", tip));
}

export function describeRun(run) {
  return [moment(run.time), run.commit.slice(0, 7), run.dirty && "dirty"].filter(Boolean).join(" ");
}

/** A test's runs, oldest first. Of many runs, a stretch of passes is one bar. */
export function strip(test) {
  const places = Math.max(analysis.runs.length, FEWEST_PLACES);
  const stretches = test.strip.matchAll(places > 2 * FEWEST_PLACES ? /p+|s+|[fr]/g : /\S/g);
  const bars = [...stretches].map(({ 0: letters, index }) => {
    const tip = `${OUTCOMES[letters[0]].name}: ${describeRun(analysis.runs[index])}`;
    return bar(letters[0], index, letters.length - 0.2, tip);
  });
  const label = `failed in ${test.failures} of ${test.runs} runs`;
  const attributes = { viewBox: `0 0 ${places} ${HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg.strip", { ...attributes, role: "img", "aria-label": label }, bars);
}

export function stripKey() {
  const entry = ([letter, { name }]) =>
    h("span", svg("svg", { width: 8, height: HEIGHT }, bar(letter, 0, 8)), name);
  return h("p.note.key", "Runs, oldest first:", Object.entries(OUTCOMES).map(entry));
}
