import { band, chart, chartWidth, frame, marker, polyline, series } from "../parts/chart.js";
import { card } from "../parts/controls.js";
import { percent, shortened } from "../parts/format.js";
import { shareDomain, shareTick, wholeSteps } from "../parts/scales.js";

/** A line is [name, figure(period)], where a figure is an estimate, a number or nothing. */
function trendCard(name, title, periods, lines) {
  const traces = lines
    .map(([line, figureOf]) => ({
      line,
      points: periods.flatMap((period, at) => {
        const figure = figureOf(period);
        if (figure == null) return [];
        return {
          at,
          ...(figure.value == null ? { value: figure, low: figure, high: figure } : figure),
        };
      }),
    }))
    .filter(({ points }) => points.length > 0);
  if (traces.length === 0) return null;
  const ends = traces.flatMap(({ points }) => points.flatMap(({ low, high }) => [low, high]));
  const plot = frame({
    width: chartWidth(),
    height: 230,
    legend: traces.map(({ line }, number) => [number, line]),
    x: {
      domain: [-0.4, periods.length - 0.6],
      scale: wholeSteps,
      tick: (at) => shortened(periods[at].period, 16),
      title: "Period",
    },
    y: { domain: shareDomain(ends), tick: shareTick, title: "" },
  });
  const { toX, toY } = plot;
  const marks = traces.map(({ line, points }, number) => [
    band(
      series(number),
      points.map(({ at, low, high }) => [toX(at), toY(low), toY(high)]),
    ),
    polyline(
      series(number),
      points.map(({ at, value }) => [toX(at), toY(value)]),
    ),
    points.map(({ at, value }) =>
      marker(number, toX(at), toY(value), `${line}, ${periods[at].period}: ${percent(value)}`),
    ),
  ]);
  return card(title, chart(name, title, plot, marks));
}

export function trendCards(periods, labels) {
  const shifts = ["labels", "confidence", "texts"].map((name) => [
    name,
    (period) => period.tests[name]?.size,
  ]);
  return [
    trendCard("shifts", "Size of each shift from the reference", periods, shifts),
    trendCard("accuracy", "Accuracy and confidence", periods, [
      ["accuracy", (period) => period.accuracy],
      ["mean confidence", (period) => period.mean_confidence],
    ]),
    trendCard(
      "shares",
      "Shares of the verdicts",
      periods,
      labels.map((label) => [label, (period) => period.verdict_shares[label]]),
    ),
  ];
}
