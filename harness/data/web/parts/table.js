import { inParts } from "./controls.js";
import { fill, h } from "./dom.js";
import { decimal, percent, points, signed } from "./format.js";

function compare(a, b) {
  if (a == null || b == null) return (a != null) - (b != null);
  return typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
}

/**
 * A table whose headings sort it. A column is {title, value(row), show(row), text, hint}: `value`
 * is what it sorts by, and what it shows unless there is a `show`; `text` aligns it left.
 */
export function table(id, columns, rows, { by = null, falling = false, part = 200 } = {}) {
  const body = h("tbody");
  const footer = h("div");
  const cell = (row, column) =>
    h("td", { class: column.text && "text" }, (column.show ?? column.value)(row));
  const headings = columns.map((column) => {
    const onclick = () => {
      falling = by === column.title ? !falling : !column.text;
      by = column.title;
      draw();
    };
    const title = column.value
      ? h("button", { type: "button", onclick }, column.title)
      : column.title;
    return h("th", { scope: "col", class: column.text && "text", title: column.hint }, title);
  });

  function draw() {
    const at = columns.findIndex((column) => column.title === by);
    const sorted = [...rows];
    for (const heading of headings) heading.removeAttribute("aria-sort");
    if (at >= 0) {
      const { value } = columns[at];
      sorted.sort((a, b) => (falling ? -1 : 1) * compare(value(a), value(b)));
      headings[at].setAttribute("aria-sort", falling ? "descending" : "ascending");
    }
    const line = (row) =>
      h(
        "tr",
        columns.map((column) => cell(row, column)),
      );
    fill(footer, inParts(fill(body), sorted, line, part));
  }

  draw();
  return h("div.scrolls", h("table", { id }, h("thead", h("tr", headings)), body), footer);
}

const STYLES = {
  percent: [percent, (share) => (100 * share).toFixed(1)],
  decimal: [decimal, decimal],
  points: [points, points],
  signed: [signed, signed],
};

/** A value with its interval, as the terminal writes it. */
export function estimate(figure, style = "percent") {
  if (figure == null) return "–";
  const [value, end] = STYLES[style];
  const interval = `[${end(figure.low)}, ${end(figure.high)}]`;
  return h("span.estimate", h("b", value(figure.value)), " ", h("small", interval));
}

/** The interval drawn small, on a line from `least` to `most`. */
export function whisker(figure, least = 0, most = 1) {
  const at = (value) => (100 * (value - least)) / (most - least);
  const span = `left:${at(figure.low)}%;right:${100 - at(figure.high)}%`;
  return h(
    "span.whisker",
    { "aria-hidden": "true" },
    least < 0 && h("i.zero", { style: `left:${at(0)}%` }),
    h("i.span", { style: span }),
    h("i.dot", { style: `left:${at(figure.value)}%` }),
  );
}

export function estimateColumn(title, figureOf, style = "percent", drawn = null) {
  const show = (row) => {
    const figure = figureOf(row);
    return [estimate(figure, style), drawn && figure && whisker(figure, ...drawn)];
  };
  return { title, value: (row) => figureOf(row)?.value, show };
}
