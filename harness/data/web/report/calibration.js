import {
  chart,
  chartWidth,
  frame,
  marker,
  polyline,
  segment,
  series,
  words,
} from "../parts/chart.js";
import { card, controls, tile } from "../parts/controls.js";
import { h, named, svg } from "../parts/dom.js";
import { count, counted, decimal, percent } from "../parts/format.js";
import { shareTick } from "../parts/scales.js";
import { estimate, table } from "../parts/table.js";
import { labelRows } from "./breakdown.js";
import { coverageCard } from "./coverage.js";
import { curveCards } from "./curves.js";
import { chosenRun, runMenu } from "./runs.js";

const BARS_HEIGHT = 56;

function reliabilityChart(run) {
  const bins = run.calibration.wide_bins;
  const axis = (title) => ({ domain: [0, 1], tick: shareTick, title });
  const width = chartWidth(true);
  const plot = frame({ width, height: 320, x: axis("Stated confidence"), y: axis("Right") });
  const { toX, toY } = plot;
  const largest = Math.max(...bins.map((bin) => bin.count));
  const base = plot.height + BARS_HEIGHT;
  const marks = bins.map(({ low, high, count: size, mean_confidence: stated, accuracy }) => {
    const tip = `${counted(size, "case")}: stated ${percent(stated)}, right ${percent(accuracy.value)}`;
    const height = Math.max(1, ((BARS_HEIGHT - 16) * size) / largest);
    const bar = { x: toX(low) + 1, y: base - height, width: toX(high) - toX(low) - 2, height };
    const short = size < 1000 ? count(size) : `${Math.round(size / 1000)}k`;
    return [
      segment(
        `interval ${series(run.number)}`,
        toX(stated),
        toY(accuracy.low),
        toX(stated),
        toY(accuracy.high),
      ),
      marker(run.number, toX(stated), toY(accuracy.value), tip),
      svg("rect.size", bar, svg("title", tip)),
      words("faint middle small", toX((low + high) / 2), base - height - 3, short),
    ];
  });
  return chart(
    "reliability",
    "Reliability diagram",
    { ...plot, height: base + 2 },
    segment("guide", toX(0), toY(0), toX(1), toY(1)),
    polyline(
      `thin ${series(run.number)}`,
      bins.map((bin) => [toX(bin.mean_confidence), toY(bin.accuracy.value)]),
    ),
    marks,
    words("faint end", plot.left - 6, base, "Cases"),
  );
}

function labelsCard(run) {
  const rows = labelRows(run.per_class).filter((row) => row.calibration);
  const column = (title, key, shown) => ({
    title,
    value: (row) => row.calibration[key],
    show: (row) => shown(row.calibration[key]),
  });
  const columns = [
    { title: "Label", text: true, value: (row) => row.label, show: (row) => named(row.label) },
    column("Mean probability", "mean_probability", percent),
    column("Share of cases", "share", percent),
    column("ECE", "ece", decimal),
    column("Brier score", "brier", decimal),
  ];
  const sorting = { by: "ECE", falling: true, part: 12 };
  return rows.length > 0 && card("By label", table("label-calibration", columns, rows, sorting));
}

function calibrationOf(run) {
  const figures = run.calibration;
  if (figures.ece == null && figures.label_ece != null) return null;
  if (figures.ece == null) {
    return card(
      "",
      h("p", named(run.classifier), " states no confidences, so there is nothing to calibrate."),
    );
  }
  const reading =
    "On the dashed line, confidence means what it says; below it, the classifier is overconfident. Bars are 95% intervals.";
  const shown = (name) =>
    estimate(figures[name] == null ? null : figures.intervals[name], "decimal");
  return [
    run.kind === "multi" &&
      h("p.note", "The rest is about the confidence that a whole set is right."),
    h("p.conclusion", { id: "calibrated" }, run.in_words.calibration),
    h(
      "div.tiles",
      tile(
        "Calibration error (ECE)",
        shown("ece"),
        `${decimal(figures.ece_noise)} would come from chance alone`,
      ),
      tile("Brier score", shown("brier"), "lower is better"),
      tile("AUROC", shown("auroc"), "how well confidence ranks right over wrong"),
      figures.out_of_scope_auroc != null &&
        tile("Scope AUROC", shown("out_of_scope_auroc"), "how well it ranks in scope over out"),
      figures.log_loss != null && tile("Log loss", decimal(figures.log_loss), "lower is better"),
    ),
    h(
      "div.halves",
      card("Reliability", h("p.note", reading), reliabilityChart(run)),
      coverageCard(run),
    ),
  ];
}

export function drawCalibration() {
  const run = chosenRun();
  return [controls(runMenu()), labelsCard(run), calibrationOf(run), curveCards()];
}
