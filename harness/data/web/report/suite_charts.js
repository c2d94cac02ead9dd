import {
  band,
  chart,
  chartWidth,
  frame,
  marker,
  polyline,
  segment,
  series,
  textWidth,
  words,
} from "../parts/chart.js";
import { card } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { decimal, dollars, duration, shortened } from "../parts/format.js";
import { linearScale, priceAxis } from "../parts/scales.js";
import { cellsOf, suite } from "./columns.js";
import { figureAxis } from "./figures.js";

const ROW_HEIGHT = 28;
const ALPHA = 0.05;

// A classifier keeps its colour and shape in every chart.
function numberOf(name) {
  return [...new Set(suite.grids.flatMap((grid) => grid.classifiers))].indexOf(name);
}

function withSize(title, grid) {
  return grid.title ? `${title}, with ${grid.title}` : title;
}

/** The longest stretches of the ranking in which the test tells no two apart, as [first, last]. */
function cliquesIn({ standings, rankTests }) {
  const differ = (a, b) =>
    rankTests.pairs.some(
      (pair) => pair.a === a.classifier && pair.b === b.classifier && pair.p_holm < ALPHA,
    );
  const cliques = [];
  standings.forEach((_, first) => {
    let last = first;
    const fits = (next) => standings.slice(first, next).every((a) => !differ(a, standings[next]));
    while (last + 1 < standings.length && fits(last + 1)) last++;
    if (last > Math.max(first, cliques.at(-1)?.[1] ?? 0)) cliques.push([first, last]);
  });
  return cliques;
}

export function rankDiagram(grid, at) {
  const { standings, rankTests } = grid;
  if (!grid.is_ranked || standings.length < 2) return null;
  const cliques = rankTests.too_few_corpora ? [] : cliquesIn(grid);
  const name = (standing) => shortened(standing.classifier, 24);
  const left = Math.max(...standings.map((standing) => textWidth(name(standing)))) + 22;
  const plot = frame({
    width: chartWidth(true),
    height: 52 + ROW_HEIGHT * standings.length + 10 * cliques.length,
    left,
    x: { domain: [0.8, standings.length + 0.2], tick: String, title: "Mean rank; 1 is the best" },
  });
  const marks = standings.map((standing, place) => {
    const [x, y] = [plot.toX(standing.mean_rank), plot.top + ROW_HEIGHT * (place + 0.5)];
    const tip = `${standing.classifier}: ${decimal(standing.mean_rank, 2)}`;
    return [
      words(place === 0 ? "end strong" : "end", left - 12, y + 4, name(standing)),
      segment("guide", left, y, x, y),
      marker(numberOf(standing.classifier), x, y, tip),
    ];
  });
  const bars = cliques.map((ends, row) => {
    const [from, to] = ends.map((place) => plot.toX(standings[place].mean_rank));
    const y = plot.bottom - 6 - 10 * row;
    return segment("clique", from - 4, y, to + 4, y);
  });
  return card(
    withSize("Ranks", grid),
    chart(`ranks-${at}`, "Each classifier's mean rank", plot, marks, bars),
    h("p.note", grid.tests, bars.length > 0 && " A bar joins those that it cannot tell apart."),
  );
}

export function costChart(grid, figure, at) {
  const columns = (grid.is_ranked ? grid.columns : grid.columns.slice(-1)).map(
    ({ number }) => suite.columns[number],
  );
  const priceOf = (name, key) => {
    const cells = columns.flatMap(cellsOf).filter((cell) => cell.classifier === name);
    if (cells.some((cell) => cell[key] == null)) return null;
    return cells.reduce((sum, cell) => sum + (1000 * cell[key]) / cell.n, 0) / cells.length;
  };
  const isPaid = grid.standings.some(({ classifier }) => priceOf(classifier, "cost_usd") > 0);
  const [key, name, tick] = isPaid ? ["cost_usd", "cost", dollars] : ["seconds", "time", duration];
  const all = grid.standings.map((each) => ({ ...each, price: priceOf(each.classifier, key) }));
  const points = all.filter(({ price }) => price != null);
  if (points.length < 2 || !points.some(({ price }) => price > 0)) return null;
  const x = priceAxis(
    points.map(({ price }) => price),
    isPaid ? "Cost of 1,000 cases, uncached" : "Time for 1,000 cases, with training",
    tick,
  );
  const plot = frame({
    width: chartWidth(true),
    height: 220,
    legend: points.map(({ classifier }) => [numberOf(classifier), classifier]),
    x,
    y: figureAxis(
      figure,
      points.map(({ mean }) => mean),
      grid.is_ranked ? `${figure.title}, mean` : figure.title,
    ),
  });
  const marks = points.map(({ classifier, mean, price }) =>
    marker(
      numberOf(classifier),
      plot.toX(x.placeOf(price)),
      plot.toY(mean),
      `${classifier}: ${tick(price)}`,
    ),
  );
  const title = `${figure.title} against ${name}`;
  return card(
    withSize(title, grid),
    chart(`cost-${at}`, title, plot, marks),
    !isPaid &&
      h("p.note", "None has a price. A text's embedding counts for the first that needs it."),
    points.length < all.length && h("p.note", `Those whose ${name} is unknown are left out.`),
  );
}

function curvesOn(corpus, figure, at) {
  const columns = suite.columns.filter((column) => column.corpus === corpus);
  const cells = columns.flatMap((column, step) =>
    cellsOf(column).map((cell) => ({ ...cell, step })),
  );
  const known = cells.filter((cell) => cell[figure.name]?.value != null);
  if (columns.length < 2 || known.length === 0) return null;
  const names = [...new Set(known.map((cell) => cell.classifier))];
  const scale = (domain, range) =>
    Object.assign(linearScale(domain, range), { ticks: [...columns.keys()] });
  const plot = frame({
    width: chartWidth(suite.corpora.length > 1),
    height: 250,
    legend: names.map((name) => [numberOf(name), name]),
    x: {
      domain: [-0.2, columns.length - 0.8],
      scale,
      tick: (step) => String(columns[step].per_label ?? "all"),
      title: "Training cases a label",
    },
    y: figureAxis(
      figure,
      known.flatMap((cell) => [cell[figure.name].low, cell[figure.name].high]),
    ),
  });
  const marks = names.map((name) => {
    const number = numberOf(name);
    const points = known
      .filter((cell) => cell.classifier === name)
      .map((cell) => ({ x: plot.toX(cell.step), ...cell[figure.name] }));
    return [
      band(
        series(number),
        points.map(({ x, low, high }) => [x, plot.toY(low), plot.toY(high)]),
      ),
      polyline(
        series(number),
        points.map(({ x, value }) => [x, plot.toY(value)]),
      ),
      points.map(({ x, value }) =>
        marker(number, x, plot.toY(value), `${name}: ${decimal(value)}`),
      ),
    ];
  });
  return card(
    ["Learning curves on ", named(corpus)],
    chart(`curves-${at}`, "Learning curves", plot, marks),
  );
}

export function learningCurves(figure) {
  return h(
    suite.corpora.length > 1 ? "div.halves" : "div",
    suite.corpora.map((corpus, at) => curvesOn(corpus, figure, at)),
  );
}
