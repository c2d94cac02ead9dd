import { linkTo } from "../parts/address.js";
import { card, controls, tile } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { count, counted, percent } from "../parts/format.js";
import { table } from "../parts/table.js";
import { linkedColumn } from "./breakdown.js";
import { chosenRun, runMenu } from "./runs.js";

function labelWords(label) {
  return Array.isArray(label) ? label.join(", ") || "(none)" : label;
}

function examples(id, run, rows) {
  const words = (title, key) => ({ title, text: true, show: (row) => named(labelWords(row[key])) });
  const columns = [
    linkedColumn(
      "Case",
      (row) => row.id,
      (row) => ({ run: run.classifier, q: row.id, case: row.id }),
    ),
    words("Gold", "label"),
    words("Answer", "predicted"),
    rows.some((row) => row.text) && words("Text", "text"),
  ];
  return table(id, columns.filter(Boolean), rows, { part: 5 });
}

function themeCard(run, theme, number) {
  const { gain, error_rate: rate } = theme;
  const within = (figure) => `${percent(figure.low)} to ${percent(figure.high)}`;
  const confused = theme.confusions.map(({ label, predicted, count: times }, at) => [
    at > 0 && "; ",
    named(labelWords(label)),
    " → ",
    named(labelWords(predicted)),
    ` (${count(times)})`,
  ]);
  const link = (word) => [h("a.chip", { href: linkTo("cases", { q: word }) }, named(word)), " "];
  return card(
    named(theme.title),
    h(
      "div.tiles",
      tile("Points to win", (100 * gain.value).toFixed(1), within(gain)),
      tile(`Wrong, of ${counted(theme.cases, "case")}`, percent(rate.value), within(rate)),
      tile(
        "Mistakes",
        count(theme.mistakes),
        theme.shared > 0 && `every classifier makes ${count(theme.shared)}`,
      ),
    ),
    h("p", "Confused: ", confused),
    theme.words.length > 0 && h("p", "Marked by: ", theme.words.map(link)),
    examples(`theme-${number}`, run, theme.examples),
  );
}

export function drawMistakes() {
  const run = chosenRun();
  const { finding, themes, other, shared } = run.mistakes;
  return [
    controls(runMenu()),
    card(null, h("p", { id: "mistakes-finding" }, named(finding))),
    themes.map((theme, number) => themeCard(run, theme, number)),
    other.examples.length > 0 &&
      card(
        `Of the ${count(other.mistakes)} in no theme`,
        examples("scattered", run, other.examples),
      ),
    shared.mistakes > 0 &&
      card(
        `Wrong for every classifier: ${counted(shared.mistakes, "case")}`,
        h("p.note", "Check their labels first."),
        examples("shared", run, shared.examples),
      ),
  ];
}
