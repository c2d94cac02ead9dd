import { linkTo } from "../parts/address.js";
import { card } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { decimal, percent } from "../parts/format.js";
import { estimate, table } from "../parts/table.js";
import { cellsOf, suite } from "./columns.js";
import { warnings } from "./overview.js";
import { costChart, learningCurves, rankDiagram } from "./suite_charts.js";

function drawCell(cell, number, figure) {
  const sd = cell.sds[figure.name];
  const spread = figure.style === "percent" ? decimal(100 * sd, 1) : decimal(sd);
  const mark = !cell.comparable ? "‡" : cell.best ? "★" : cell.tied_with_best && "≈";
  const [value, , interval] = estimate(cell[figure.name], figure.style).childNodes;
  return h(
    "a.suite-cell",
    { href: linkTo("labels", { column: number, run: cell.run }), class: cell.best && "best" },
    mark && `${mark} `,
    value,
    sd != null && ` ±${spread}`,
    interval,
  );
}

function gridTable(grid, figure, at) {
  const corpusColumn = ({ title, number }) => {
    const column = suite.columns[number];
    const cellOf = (name) => cellsOf(column).find((cell) => cell.classifier === name);
    const failed = (name) =>
      suite.failures.some((cell) => cell.corpus === column.corpus && cell.classifier === name);
    const value = (name) => cellOf(name)?.[figure.name]?.value;
    const show = (name) =>
      value(name) != null ? drawCell(cellOf(name), number, figure) : failed(name) ? "failed" : "–";
    return { title, value, show };
  };
  const across = (title, key, show) => {
    const standing = (name) => grid.standings.find((each) => each.classifier === name);
    const value = (name) => standing(name)?.[key];
    return { title, value, show: (name) => (standing(name) ? show(value(name)) : "–") };
  };
  const columns = [
    { title: "Classifier", text: true, value: (name) => name, show: named },
    ...grid.columns.map(corpusColumn),
  ];
  if (grid.is_ranked) {
    columns.push(
      across("Mean", "mean", figure.style === "percent" ? percent : decimal),
      across("Mean rank", "mean_rank", (rank) => decimal(rank, 2)),
      ...["Wins", "Ties", "Losses"].map((title) => across(title, title.toLowerCase(), String)),
    );
  }
  return table(`suite-${at}`, columns, grid.classifiers);
}

function withRanking(grid) {
  const size = suite.columns[grid.columns.at(-1).number].per_label;
  return {
    ...grid,
    standings: suite.ranking.filter((standing) => standing.per_label === size),
    rankTests: suite.rank_tests.find((tests) => tests.per_label === size),
  };
}

export function drawSuite() {
  const figure = suite.shown_figure;
  const grids = suite.grids.map(withRanking);
  const marks = [
    "★ is the best of its column.",
    suite.cells.some((cell) => cell.tied_with_best) && "≈ cannot be told from it.",
    suite.cells.some((cell) => !cell.comparable) && "‡ was scored on other cases.",
    "A cell leads to its run.",
  ];
  return [
    suite.conclusion.map((line) => h("p.conclusion", line)),
    suite.gaps.map((line) => h("p.notice", line)),
    warnings(suite.warnings),
    grids.map((grid, at) =>
      card(
        grid.title ? `${figure.title}, with ${grid.title}` : figure.title,
        gridTable(grid, figure, at),
        at === grids.length - 1 &&
          h("p.note", [...suite.legend, ...marks].filter(Boolean).join(" ")),
      ),
    ),
    learningCurves(figure),
    grids.map((grid, at) => h("div.halves", rankDiagram(grid, at), costChart(grid, figure, at))),
    card(
      "How it was measured",
      suite.protocol.map((line) => h("p.note", line)),
      suite.command && h("p.note", h("code", suite.command)),
    ),
  ];
}
