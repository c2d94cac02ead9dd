import { asked, note } from "../parts/address.js";
import { inParts } from "../parts/controls.js";
import { fill, h, named } from "../parts/dom.js";
import { percent, shortened } from "../parts/format.js";
import { caseDetail, verdict } from "./case_detail.js";
import { correctionChip } from "./corrections.js";
import { answerOf, caseIds, confidenceOf, isRight, labelNames, rowsOf, textOf } from "./rows.js";
import { ranked } from "./runs.js";

// Of a text of many lines, the one that tells most: what was sought, quoted, or failed.
function snippet(run, row) {
  const item = rowsOf(run).case[row];
  const lines = (textOf(item) ?? "").trim().split("\n");
  if (lines.length === 1) return lines[0] || caseIds()[item];
  const [sought] = asked("q").trim().toLowerCase().split(/\s+/);
  const found = sought && lines.find((line) => line.toLowerCase().includes(sought));
  return (
    found ||
    (answerOf(run, row).citations?.[0] ??
      lines.find((line) => /\b(error|fail)/i.test(line)) ??
      lines.join(" "))
  );
}

function othersOn(run, item) {
  return ranked
    .filter((other) => other !== run && rowsOf(other).first[item] >= 0)
    .map((other) => {
      const rows = rowsOf(other);
      const right = isRight(rows, rows.first[item]);
      const title = `${other.classifier}: ${labelNames()[rows.predicted[rows.first[item]]]}`;
      return h(right ? "span.right" : "span.wrong", { title }, right ? "✓" : "✗");
    });
}

function answerIn(base, item) {
  const rows = rowsOf(base);
  return h("span", verdict(rows, rows.first[item]));
}

function caseEntry(run, row, open, base) {
  const rows = rowsOf(run);
  const id = caseIds()[rows.case[row]];
  const mark = h("span", correctionChip(id));
  const summary = h(
    "summary",
    h("span.snippet", { dir: "auto" }, shortened(snippet(run, row), 220)),
    h("span.gold", named(labelNames()[rows.gold[row]]), " ", mark),
    base && answerIn(base, rows.case[row]),
    h(
      "span",
      verdict(rows, row),
      run.stability && h("small", ` #${rows.repeat[row]}`),
      rows.invented.has(row) && [" ", h("span.chip.wrong", "invented quote")],
    ),
    !base && h("small.sure", percent(confidenceOf(rows, row), 0)),
    !base && h("span.others", othersOn(run, rows.case[row])),
  );
  const entry = h("details.case", { open, "data-id": id, "data-target": open }, summary);
  entry.addEventListener("toggle", () => {
    if (!entry.isConnected) return;
    if (entry.open || asked("case") === id) note({ case: entry.open ? id : "" });
    if (!entry.open || entry.children.length > 1) return;
    entry.append(caseDetail(run, row, () => fill(mark, correctionChip(id))));
    const [text, quote] = [entry.querySelector(".text"), entry.querySelector(".text mark")];
    if (quote) text.scrollTop = quote.offsetTop - text.clientHeight / 2;
  });
  return entry;
}

/**
 * A list of some of a run's rows, each of which opens. `opened` is one that starts open. A `base`
 * run's answers stand beside its own.
 */
export function caseEntries(run, found, id, part, { opened, base } = {}) {
  const list = h(base ? "div.paired" : "div", { id });
  const more = inParts(list, found, (row) => caseEntry(run, row, row === opened, base), part);
  const headings = base
    ? ["Text", "Gold", named(base.classifier), named(run.classifier)]
    : ["Text", "Gold", "Answer", "Sure", ranked.length > 1 ? "Others" : ""];
  return [
    found.length > 0 &&
      h(
        base ? "div.case-headings.paired" : "div.case-headings",
        headings.map((heading) => h("span", heading)),
      ),
    list,
    more,
  ];
}
