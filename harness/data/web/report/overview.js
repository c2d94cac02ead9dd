import { linkTo } from "../parts/address.js";
import {
  chart,
  chartWidth,
  frame,
  marker,
  segment,
  series,
  textWidth,
  words,
} from "../parts/chart.js";
import { card } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { count, counted, dollars, duration, percent, shortened } from "../parts/format.js";
import { priceAxis } from "../parts/scales.js";
import { table } from "../parts/table.js";
import { labelRows, labelsTable } from "./breakdown.js";
import { conclusion } from "./conclusion.js";
import { leader, ranked, report } from "./runs.js";
import { figureAxis, figureColumn, leadingFigures, leadingName, leadingText } from "./figures.js";

const ROW_HEIGHT = 28;
const WEAKEST = 5;

function costOf(run) {
  const { full_cost_usd: full, cost_usd: paid, cached_replies: cached } = run.usage;
  const cost = cached > 0 ? full : (full ?? paid);
  return cost == null ? null : (1000 * cost) / run.n;
}

// Where no request was timed, the run's time over its cases stands in.
function secondsOf(run) {
  if (run.usage.latency_median_seconds != null) return run.usage.latency_median_seconds;
  return run.run && run.usage.cached_replies === 0 ? run.run.seconds / run.n : null;
}

function leadingAxis(list) {
  const ends = list.flatMap((run) => [run[leader.name].low, run[leader.name].high]);
  return figureAxis(leader, ends);
}

function intervalsChart() {
  const width = chartWidth();
  const name = (run) => shortened(run.classifier, width < 500 ? 16 : 44);
  const left = Math.max(...ranked.map((run) => textWidth(name(run)))) + 22;
  const x = { ...leadingAxis(ranked), title: `${leader.title}, with its 95% interval` };
  const plot = frame({ width, height: 52 + ROW_HEIGHT * ranked.length, left, x });
  const marks = ranked.map((run, place) => {
    const y = plot.top + ROW_HEIGHT * (place + 0.5);
    const { value, low, high } = run[leader.name];
    return [
      words(place === 0 ? "end strong" : "end", left - 12, y + 4, name(run)),
      segment(`interval ${series(run.number)}`, plot.toX(low), y, plot.toX(high), y),
      marker(run.number, plot.toX(value), y, `${run.classifier}: ${leadingText(value)}`),
    ];
  });
  return chart("leaderboard", `Each classifier's ${leadingName} and interval`, plot, marks);
}

function floorColumns() {
  const share = (title, hint, value) => ({
    title,
    hint,
    value,
    show: (run) => percent(value(run)),
  });
  return [
    ranked.some((run) => Math.round(run.answered * run.n) + run.errors < run.n) &&
      share("Answered", "With no error or abstention", (run) => run.answered),
    ranked.some((run) => run.floored > 0) &&
      share(
        "Before floor",
        "Accuracy with no confidence floor",
        (run) => run.accuracy_before_floor.value,
      ),
  ].filter(Boolean);
}

function weakestLabels(run) {
  const rows = labelRows(run.per_class)
    .filter((row) => row.support > 0)
    .sort((a, b) => a.f1.value - b.f1.value);
  const title =
    rows.length > WEAKEST ? `The ${WEAKEST} weakest of ${rows.length} labels` : "Labels";
  return card(
    ranked.length > 1 ? [`${title}, for `, named(run.classifier)] : title,
    labelsTable("weakest", rows.slice(0, WEAKEST)),
  );
}

function leaderboard() {
  const link = (run, changes, text) =>
    h("a", { href: linkTo("cases", { run: run.classifier, ...changes }) }, text);
  const some = (run, outcome, number, text) => (number > 0 ? link(run, { outcome }, text) : text);
  const tie = { title: "These cases cannot tell it from the best" };
  const columns = [
    {
      title: "Classifier",
      text: true,
      value: (run) => run.classifier,
      show: (run) => [
        link(run, { outcome: "wrong" }, named(run.classifier)),
        run.tied_with_best && h("span", tie, " ≈"),
      ],
    },
    { title: "Cases", value: (run) => run.cases, show: (run) => count(run.cases) },
    ...leadingFigures().map(figureColumn),
    ...floorColumns(),
    {
      title: "No answer",
      hint: "They count as wrong",
      value: (run) => run.errors,
      show: (run) => some(run, "error", run.errors, count(run.errors)),
    },
    {
      title: "Invented quotes",
      value: (run) => run.citations.dropped,
      show: (run) => {
        const { dropped, offered } = run.citations;
        return offered
          ? some(run, "invented", dropped, `${count(dropped)} of ${count(offered)}`)
          : "–";
      },
    },
    { title: "Cost of 1,000", value: costOf, show: (run) => dollars(costOf(run)) },
    { title: "Time a case", value: secondsOf, show: (run) => duration(secondsOf(run)) },
  ];
  return table("leaderboard", columns, ranked, {
    by: leader.title,
    falling: !leader.is_better_low,
  });
}

function tradeOff(name, title, priceOf, tick, half) {
  const priced = ranked.filter((run) => priceOf(run) != null);
  const axis = priceAxis(priced.map(priceOf), title, tick);
  const plot = frame({
    width: chartWidth(half),
    height: 240,
    legend: priced.map((run) => [run.number, run.classifier]),
    x: axis,
    y: leadingAxis(priced),
  });
  const marks = priced.map((run) => {
    const x = plot.toX(axis.placeOf(priceOf(run)));
    const { value, low, high } = run[leader.name];
    return [
      segment(`interval ${series(run.number)}`, x, plot.toY(low), x, plot.toY(high)),
      marker(
        run.number,
        x,
        plot.toY(value),
        `${run.classifier}: ${leadingText(value)}, ${tick(priceOf(run))}`,
      ),
    ];
  });
  const heading = `${leader.title} against ${name}`;
  return card(heading, chart(name, heading, plot, marks));
}

function tradeOffs() {
  const kinds = [
    ["cost", "Cost of 1,000 cases, uncached", costOf, dollars],
    ["latency", "Time a case", secondsOf, duration],
  ].filter(([, , priceOf]) => {
    const prices = ranked.map(priceOf).filter((price) => price != null);
    return prices.length > 1 && prices.some((price) => price > 0);
  });
  const half = kinds.length === 2;
  return h(
    half ? "div.halves" : "div",
    kinds.map((kind) => tradeOff(...kind, half)),
  );
}

export function warnings(lines) {
  const notices = lines.map((warning) => h("p.notice", warning));
  return notices.length <= 2
    ? notices
    : h("details.card", h("summary", counted(notices.length, "warning")), notices);
}

function circumstances() {
  const caches = ranked.map((run) => run.cache && `${run.classifier}: ${run.cache}`);
  return [...new Set([...ranked.map((run) => run.training), ...caches])].filter(Boolean);
}

export function drawOverview() {
  const [best] = ranked;
  const tied = ranked.some((run) => run.tied_with_best);
  return [
    h("p.conclusion", { id: "conclusion" }, conclusion()),
    h(
      "p",
      { id: "in-words" },
      [best.in_words.luck, best.in_words.calibration].filter(Boolean).join(" "),
    ),
    report.left_out && h("p.notice", report.left_out),
    warnings(report.warnings),
    card(
      "Leaderboard",
      ranked.length > 1 && intervalsChart(),
      leaderboard(),
      h(
        "p.note",
        "Brackets are 95% intervals. ",
        tied && "≈ cannot be told from the best by a paired test. ",
        "A name leads to its mistakes. ",
        best.in_words.majority,
      ),
      circumstances().map((line) => h("p.note", `${line}.`)),
    ),
    weakestLabels(best),
    tradeOffs(),
  ];
}
