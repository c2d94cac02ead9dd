import { counted, moment } from "../parts/format.js";
import { start } from "../parts/shell.js";
import { drawBreakdown } from "./breakdown.js";
import { drawCalibration } from "./calibration.js";
import { drawCases } from "./cases.js";
import { columnMenu, suite } from "./columns.js";
import { drawComparison } from "./comparison.js";
import { drawConfusion } from "./confusion.js";
import { drawHistory } from "./history.js";
import { drawMistakes } from "./mistakes.js";
import { drawOverview } from "./overview.js";
import { report, runs } from "./runs.js";
import { drawStability } from "./stability.js";
import { drawSuite } from "./suite.js";

const record = runs[0].run;
const scope = suite
  ? [
      counted(suite.corpora.length, "corpus", "corpora"),
      counted(new Set(suite.cells.map((cell) => cell.classifier)).size, "classifier"),
    ]
  : [
      counted(report.cases, "case"),
      counted(runs.length, "classifier"),
      record && record.settings.scored_on !== "all" && `scored on: ${record.settings.scored_on}`,
    ];
const facts = [...scope, record && `${moment(record.time)} UTC`, `assay ${report.version}`];

const views = [
  { name: "overview", title: "Overview", draw: drawOverview },
  { name: "confusion", title: "Confusion", draw: drawConfusion },
  { name: "labels", title: "Labels and slices", draw: drawBreakdown },
  { name: "mistakes", title: "Mistakes", draw: drawMistakes },
  { name: "calibration", title: "Calibration", draw: drawCalibration },
  { name: "cases", title: "Cases", draw: drawCases },
  runs.length > 1 && { name: "compare", title: "Two runs", draw: drawComparison },
  report.history && { name: "history", title: "History", draw: drawHistory },
  runs.some((run) => run.stability) && {
    name: "stability",
    title: "Stability",
    draw: drawStability,
  },
].filter(Boolean);

start({
  title: (suite ?? report).title,
  subtitle: facts.filter(Boolean).join(" · "),
  searchView: "cases",
  views: suite
    ? [
        { name: "suite", title: "Suite", draw: drawSuite },
        ...views.map((view) => ({ ...view, draw: () => [columnMenu(), view.draw()] })),
      ]
    : views,
});
