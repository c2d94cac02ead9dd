import { asked, changed, linkTo } from "../parts/address.js";
import { controls, menu, searchBox } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, counted } from "../parts/format.js";
import { caseEntries } from "./case_entries.js";
import { matchingRows, outcomesFor } from "./case_filter.js";
import { correctionsBar } from "./corrections.js";
import { caseIds, labelNames, rowsOf } from "./rows.js";
import { chosenRun, report, runMenu } from "./runs.js";

const CASES_A_PART = 40;
const FILTERS = ["outcome", "label", "predicted", "slice", "under", "q"];

function caseList(run) {
  const rows = rowsOf(run);
  const found = matchingRows(run);
  const noun = run.stability ? "answer" : "case";
  const summary = `${count(found.length)} of ${counted(rows.size, noun)}`;
  // A shared address may name a case that is far down the list; it is then shown first.
  const item = asked("case") ? caseIds().indexOf(asked("case")) : -1;
  const place = found.findIndex((row) => rows.case[row] === item);
  const opened = found[place];
  if (place >= CASES_A_PART) found.unshift(...found.splice(place, 1));
  return [
    h(
      "p",
      h("b", { id: "found", role: "status" }, summary),
      asked("under") && [
        " · ",
        h("a.chip", { href: changed({ under: "" }) }, `confidence under ${asked("under")} ×`),
      ],
      FILTERS.some(asked) && [" · ", h("a", { href: linkTo("cases") }, "Clear the filters")],
    ),
    asked("outcome") === "all-wrong" &&
      h(
        "p.note",
        "Where all agree on another label, the gold one may be the mistake. The likeliest come first.",
      ),
    caseEntries(run, found, "cases", CASES_A_PART, { opened }),
  ];
}

function filters(run, redraw) {
  const rows = rowsOf(run);
  const any = (values) => [["", "Any"], ...values.map((value) => [value, value])];
  const names = (labels) => any(labels.map((label) => labelNames()[label]));
  const slice = rows.slices.find(({ name }) => name === asked("slice"));
  return controls(
    searchBox(report.no_text ? "An id; press /" : "Words or an id; press /", redraw),
    runMenu(),
    menu("outcome", "Outcome", outcomesFor(run)),
    menu("label", "Gold", names(rows.classes)),
    menu("predicted", "Answer", names(rows.labels)),
    rows.slices.length > 0 &&
      menu("slice", "Slice", any(rows.slices.map(({ name }) => name)), { resets: { value: "" } }),
    slice && menu("value", "Value", any([...slice.values].sort())),
    menu("sort", "Order", [
      ["", "Surest mistakes"],
      ["unsure", "Least sure"],
      ["file", "As stored"],
    ]),
  );
}

export function drawCases() {
  const run = chosenRun();
  const results = h("section.card", caseList(run));
  return [
    report.left_out &&
      h("p.notice", report.left_out, " The search sees only the texts that are here."),
    filters(run, () => fill(results, caseList(run))),
    results,
    correctionsBar(),
  ];
}
