import { chart, chartWidth, frame, series } from "../../../../harness/data/web/parts/chart.js";
import { svg } from "../../../../harness/data/web/parts/dom.js";
import { counted } from "../../../../harness/data/web/parts/format.js";
import { linearScale } from "../../../../harness/data/web/parts/scales.js";
import { report, timeLost } from "./figures.js";

const MEASURES = [
  ["waiting_seconds", "Waiting"],
  ["compute_seconds", "Compute"],
];

function dayScale(domain, range, wanted) {
  const scale = linearScale(domain, range, wanted);
  scale.ticks = scale.ticks.filter(Number.isInteger);
  return scale;
}

export function daysChart() {
  const { days } = report;
  const most = Math.max(60, ...days.flatMap((day) => MEASURES.map(([key]) => day[key])));
  const [unit, title] = most > 3 * 3600 ? [3600, "Hours"] : [60, "Minutes"];
  const plot = frame({
    width: chartWidth(),
    height: 210,
    x: {
      domain: [-0.5, days.length - 0.5],
      title: "Day of the failure (UTC)",
      tick: (at) => days[Math.abs(at)].day.slice(5),
      scale: dayScale,
    },
    y: { domain: [0, (1.05 * most) / unit], title, tick: (value) => `${Number(value.toFixed(2))}` },
    legend: MEASURES.map(([, name], number) => [number, name]),
  });
  const width = Math.min(28, 0.4 * (plot.toX(1) - plot.toX(0)));
  const bar = (day, at, [key, name], number) => {
    const y = plot.toY(day[key] / unit);
    const shape = { x: plot.toX(at) + (number - 1) * width, y, width, height: plot.bottom - y };
    const tip = `${day.day}: ${name.toLowerCase()} ${timeLost(day[key])}, ${counted(day.failures, "failure")}`;
    return svg("rect.column", { class: series(number), ...shape }, svg("title", tip));
  };
  const bars = days.map(
    (day, at) => day.failures > 0 && MEASURES.map((each, number) => bar(day, at, each, number)),
  );
  return chart("days", "Time lost to flaky jobs, by day", plot, bars);
}
