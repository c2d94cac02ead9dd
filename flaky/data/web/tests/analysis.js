import { asked } from "../../../../harness/data/web/parts/address.js";
import { block } from "../../../../harness/data/web/parts/blocks.js";

export const analysis = block("tests");

export const VERDICTS = [
  ["regression", "Regressions"],
  ["flaky", "Flaky"],
  ["suspect", "Suspect"],
  ["needs_data", "Needs data"],
  ["stable", "Stable"],
];

const byNumber = new Map(analysis.tests.map((test) => [test.number, test]));
for (const test of analysis.tests) test.clusters = [];
for (const cluster of analysis.clusters) {
  cluster.tests = cluster.tests.map((number) => byNumber.get(number));
  for (const test of cluster.tests) test.clusters.push(cluster);
}

/** A test of whether some texts hold, between them, every word that is searched for. */
export function searched() {
  const words = asked("q").toLowerCase().split(/\s+/).filter(Boolean);
  return (textsOf) => {
    if (words.length === 0) return true;
    const text = textsOf().join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  };
}
