import { asked } from "../parts/address.js";
import {
  band,
  chart,
  chartWidth,
  frame,
  marker,
  polyline,
  segment,
  series,
  words,
} from "../parts/chart.js";
import { card, controls, menu } from "../parts/controls.js";
import { h, named, svg } from "../parts/dom.js";
import { count, moment, percent, pValue } from "../parts/format.js";
import { wholeSteps } from "../parts/scales.js";
import { table } from "../parts/table.js";
import { figureAxis, figureColumn, leadingFigures, leadingText, valueIn } from "./figures.js";
import { leader, report, runNamed } from "./runs.js";

const MOST_MARKERS = 80;

function describeChanges(point) {
  return point.changes.map(({ what }) => what).join(", ");
}

function timelineChart(timeline, shown, number) {
  const { title } = shown;
  const points = timeline.runs.map((point, at) => ({
    ...point,
    at,
    figure: valueIn(point, shown),
  }));
  const known = points.filter((point) => point.figure);
  if (known.length === 0) return h("p.note", "No run has this figure.");
  const ends = known.flatMap(({ figure }) => [figure.low, figure.high]);
  const axis = figureAxis(shown, ends);
  const oneDay = points[0].time.slice(0, 10) === points.at(-1).time.slice(0, 10);
  const when = (at) => (oneDay ? points[at].time.slice(11, 16) : points[at].time.slice(0, 10));
  const plot = frame({
    width: chartWidth(),
    height: 250,
    x: {
      domain: [-0.4, points.length - 0.6],
      scale: wholeSteps, // Runs are evenly spaced, since they come in bursts.
      tick: when,
      title: "Runs, oldest first (UTC)",
    },
    y: axis,
  });
  const { toX, toY } = plot;
  const began = new Set(
    [...timeline.drops, ...timeline.earlier_drops].map((drop) => drop.began.path),
  );
  const tip = (point) => `${moment(point.time)}: ${axis.tick(point.figure.value)}`;
  const flag = (point, classes, sign, text) =>
    svg(
      "g",
      svg("title", text),
      segment("guide", toX(point.at), plot.top, toX(point.at), plot.bottom),
      words(`middle ${classes}`, toX(point.at), plot.top + (sign === "▼" ? 14 : 0), sign),
    );
  return chart(
    `history-${number}`,
    `${title} over time`,
    plot,
    band(
      series(number),
      known.map(({ at, figure }) => [toX(at), toY(figure.low), toY(figure.high)]),
    ),
    polyline(
      series(number),
      known.map(({ at, figure }) => [toX(at), toY(figure.value)]),
    ),
    points
      .filter((point) => point.changes.length > 0)
      .map((point) => flag(point, "faint", "◆", `Changed: ${describeChanges(point)}`)),
    points
      .filter((point) => began.has(point.path))
      .map((point) => flag(point, "drop", "▼", "A drop began here")),
    known.length <= MOST_MARKERS &&
      known.map((point) => marker(number, toX(point.at), toY(point.figure.value), tip(point))),
  );
}

function describeDrop(drop) {
  const what = drop.label == null ? leader.title : ["The recall of ", named(drop.label)];
  const commit = drop.began.commit ? ` (commit ${drop.began.commit.slice(0, 10)})` : "";
  const shown = drop.label == null ? leadingText : percent;
  const way = drop.label == null && leader.is_better_low ? "rose" : "fell";
  const fall = `${way} from ${shown(drop.before)} to ${shown(drop.after)}`;
  const end = drop.standing ? "It has not recovered." : "It no longer stands.";
  return h(
    "p.notice",
    what,
    ` ${fall}, beginning ${moment(drop.began.time)}${commit}; p ${pValue(drop.p_value)}. ${end}`,
  );
}

function timelineCard(timeline, figure, place) {
  const number = runNamed(timeline.classifier)?.number ?? place;
  const columns = [
    {
      title: "Time",
      text: true,
      value: (point) => point.time,
      show: (point) => moment(point.time),
    },
    {
      title: "Commit",
      text: true,
      show: (point) => h("code", point.commit?.slice(0, 10) ?? "–", point.dirty && "*"),
    },
    { title: "Cases", value: (point) => point.n, show: (point) => count(point.n) },
    ...leadingFigures()
      .filter((each) => each.is_of_counts)
      .map(figureColumn),
    { title: "What changed", text: true, show: describeChanges },
  ];
  return card(
    named(timeline.classifier),
    timeline.drops.map(describeDrop),
    timelineChart(timeline, figure, number),
    h(
      "p.note",
      "The band is the 95% interval. ◆ marks a change of prompt, model, corpus or settings, and ▼ a drop that chance does not explain.",
    ),
    table(`history-${number}`, columns, timeline.runs, { by: "Time", falling: true, part: 8 }),
  );
}

export function drawHistory() {
  const figure = report.figures.find(({ name }) => name === asked("figure")) ?? report.figures[0];
  const options = report.figures.map(({ name, title }, at) => [at === 0 ? "" : name, title]);
  return [
    controls(menu("figure", "Figure", options)),
    report.history.classifiers.map((timeline, place) => timelineCard(timeline, figure, place)),
  ];
}
