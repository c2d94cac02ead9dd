import { block } from "../../../../harness/data/web/parts/blocks.js";
import { h } from "../../../../harness/data/web/parts/dom.js";

export const report = block("jobs");

/** As the other forms of the report write it. */
export function timeLost(seconds) {
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// From worst to best, which is how a column of them sorts.
export const TRENDS = ["new", "rising", "steady", "too_few", "unknown", "falling", "gone"];

const TREND_LOOKS = {
  new: ["● new", "wrong"],
  rising: ["↑ rising", "wrong"],
  steady: ["steady"],
  too_few: ["too few to tell", "note"],
  falling: ["↓ falling", "right"],
  gone: ["gone", "right"],
};

export function trendChip({ direction, text }) {
  if (direction === "unknown") return null;
  const [word, tone] = TREND_LOOKS[direction];
  return h("span.chip", { class: tone, title: text }, word);
}

/** The program leaves an address empty unless it is http(s). */
export function linked(text, url) {
  return url ? h("a", { href: url, rel: "noreferrer" }, text) : text;
}
