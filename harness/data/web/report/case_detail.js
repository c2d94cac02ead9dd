import { linkTo } from "../parts/address.js";
import { h, named } from "../parts/dom.js";
import { decimal, percent } from "../parts/format.js";
import { highlighted } from "../parts/highlight.js";
import { correctionForm } from "./corrections.js";
import {
  answerOf,
  caseIds,
  confidenceOf,
  hasSets,
  isRight,
  labelNames,
  membersOf,
  rowsOf,
  rowsOfCase,
  textOf,
} from "./rows.js";
import { ranked, report } from "./runs.js";

/** A row's answer, with a sign that does not rest on colour. */
export function verdict(rows, row) {
  const [classes, sign] = isRight(rows, row) ? ["right", "✓ "] : ["wrong", "✗ "];
  return h(`span.verdict.${classes}`, sign, named(labelNames()[rows.predicted[row]]));
}

function listOf(title, items, draw) {
  return (
    items?.length > 0 && [
      h("h3", title),
      h(
        "ul",
        items.map((item) => h("li", draw(item))),
      ),
    ]
  );
}

function neighbour([id, label, similarity]) {
  const listed = caseIds().includes(id);
  return [
    h(
      "span",
      named(label),
      " ",
      h("small", listed ? h("a", { href: linkTo("cases", { case: id }) }, named(id)) : named(id)),
    ),
    h("small", decimal(similarity, 2)),
  ];
}

function answerPanel(run, row, isChosen) {
  const rows = rowsOf(run);
  const answer = answerOf(run, row);
  const confidence = confidenceOf(rows, row);
  const others = rowsOfCase(rows, rows.case[row]).filter((other) => other !== row);
  return h(
    "div.answer",
    { class: isChosen && "chosen" },
    h("b", named(run.classifier)),
    h("p", verdict(rows, row), confidence != null && h("small", ` ${percent(confidence, 0)} sure`)),
    rows.raw[row] !== rows.predicted[row] &&
      h("p.note", "Before the floor: ", named(labelNames()[rows.raw[row]])),
    others.length > 0 &&
      h(
        "p.note",
        "Other repeats: ",
        others.map((other) => [verdict(rows, other), " "]),
      ),
    answer.error && h("p.wrong", { dir: "auto" }, answer.error),
    answer.explanation && h("p", { dir: "auto" }, answer.explanation),
    listOf("Quotes", answer.citations, (quote) => h("code", { dir: "auto" }, quote)),
    listOf("Invented: not in the text", answer.dropped, (quote) =>
      h("del.invented", { dir: "auto" }, quote),
    ),
    listOf("Likeliest labels", answer.probabilities, ([label, chance]) => [
      named(label),
      h("small", percent(chance)),
    ]),
    listOf("Nearest training cases", answer.neighbours, neighbour),
    answer.reply && h("details", h("summary", "Raw reply"), h("pre", answer.reply)),
  );
}

function textPanel(text, quotes) {
  if (text != null)
    return h(
      "pre.text",
      { tabindex: 0, class: !text.includes("\n") && "prose" },
      highlighted(text, quotes),
    );
  if (report.no_text) return h("p.note", "The text was left out, by --no-text.");
  return h(
    "p.note",
    report.left_out
      ? "The page has no text for this case: see the notice above."
      : "The run has no text for this case.",
  );
}

/** All that the page knows of one case. `changed` is called when its label is marked. */
export function caseDetail(chosen, row, changed) {
  const rows = rowsOf(chosen);
  const item = rows.case[row];
  const answer = answerOf(chosen, row);
  const names = labelNames();
  const slices = rows.slices
    .filter(({ column }) => column[row] >= 0)
    .map(({ name, values, column }) => {
      const value = values[column[row]];
      return h(
        "a.chip",
        { href: linkTo("cases", { slice: name, value }) },
        named(name),
        ": ",
        named(value),
      );
    });
  const panels = [chosen, ...ranked.filter((run) => run !== chosen)].map((run) => {
    const at = run === chosen ? row : rowsOf(run).first[item];
    return at >= 0 && answerPanel(run, at, run === chosen);
  });
  const labels = rows.classes.map((label) => names[label]);
  const gold = membersOf(rows.gold[row]).map((label) => names[label]);
  return h(
    "div.detail",
    h("p.chips", h("span.chip", "id: ", named(caseIds()[item])), slices),
    textPanel(answer.text ?? textOf(item), answer.citations ?? []),
    h("div.answers", panels),
    correctionForm(caseIds()[item], hasSets ? gold : gold[0], labels, changed),
  );
}
