import { linkTo } from "../parts/address.js";
import { card, controls, menu, tile } from "../parts/controls.js";
import { h, named } from "../parts/dom.js";
import { count, counted, points, pValue, signed } from "../parts/format.js";
import { estimate, estimateColumn, table } from "../parts/table.js";
import { countColumn, labelRows, linkedColumn, sliceColumns, sliceRows } from "./breakdown.js";
import { caseEntries } from "./case_entries.js";
import { baseFor, outcomesFor } from "./case_filter.js";
import { correctionsBar } from "./corrections.js";
import { difference } from "./diff.js";
import { gapUnit, leadingFigures, leadingName, leadingText } from "./figures.js";
import { rowsOf } from "./rows.js";
import { chosenRun, leader, merit, pairOf, ranked, runOptions } from "./runs.js";

function finding(pair, base, run) {
  if (pair.verdict === "not_judged") return `${pair.headline}.`;
  const [newer, older] = [run, base].map((each) => h("b", named(each.classifier)));
  const gain = pair.turn(pair[leader.name]);
  const [shown, unit] = gapUnit ? [points, gapUnit] : [signed, ` in ${leadingName}`];
  const range = `${shown(gain.value)}${unit} (${shown(gain.low)} to ${shown(gain.high)})`;
  if (pair.verdict !== "no_evidence") {
    const relation = merit(gain.value) > 0 ? " is better than " : " is worse than ";
    return [newer, relation, older, `: ${range}.`];
  }
  const needed = pair.cases_needed
    ? ` A gap of this size takes about ${counted(pair.cases_needed, "case")} to show.`
    : "";
  return ["These cases cannot tell ", newer, " from ", older, `: ${range}.${needed}`];
}

function differencesCard(id, title, leading, rows, [name, key], pair) {
  if (rows.length === 0) return null;
  const reach = rows.reduce((most, row) => Math.max(most, -row[key].low, row[key].high), 0.01);
  const columns = [
    ...leading,
    estimateColumn(name, (row) => pair.turn(row[key]), "points", [-reach, reach]),
    {
      title: "Beyond chance",
      value: (row) => -row.p_holm,
      show: (row) =>
        h(
          row.p_holm < 0.05 ? "b" : "span",
          { title: `p ${pValue(row.p_holm)}, corrected` },
          row.p_holm < 0.05 ? "yes" : "no",
        ),
    },
  ];
  return card(title, table(id, columns, rows, { by: name, part: 20 }));
}

function promptCard(base, run) {
  const parts = [
    ["System prompt", "system"],
    ["Prompt", "prompt"],
  ].map(([title, key]) => {
    const [before, after] = [base, run].map((each) => each.run?.findings[key]);
    return (
      before != null &&
      after != null &&
      before !== after && [h("h3", title), difference(before, after)]
    );
  });
  return parts.some(Boolean) && card("How the prompts differ", parts);
}

// Hashes mean nothing to a reader, nor does a setting that only one kind of classifier has.
function changesCard(pair) {
  const changes = pair.changes.filter((change) => change.a && change.b);
  const isHashed = (change) => /\b[0-9a-f]{8,}\b/.test(`${change.a} ${change.b}`);
  const side = (title, key, ifHashed) => ({
    title,
    text: true,
    show: (change) => (isHashed(change) ? ifHashed : named(change[key])),
  });
  const columns = [
    {
      title: "What",
      text: true,
      show: (change) => (change.what === "SPEC" ? "classifier" : change.what),
    },
    side("Baseline", pair.sides[0], ""),
    side("Classifier", pair.sides[1], "changed"),
  ];
  return (
    changes.length > 0 && card("What differs between the runs", table("changes", columns, changes))
  );
}

function changedCases(base, run, outcome, title, filter) {
  const [, , test] = outcomesFor(run).find(([value]) => value === outcome);
  const found = [...rowsOf(run).case.keys()].filter(test);
  const all = h(
    "a",
    { href: linkTo("cases", { ...filter, outcome }) },
    counted(found.length, "case"),
  );
  return (
    found.length > 0 && card([`${title}: `, all], caseEntries(run, found, outcome, 5, { base }))
  );
}

function caveats(pair) {
  const apart = pair.cases_only_in_a + pair.cases_only_in_b;
  return [
    pair.damage.map((test) =>
      h("p.notice", "From ", named(pair.a), " to ", named(pair.b), `, ${test.finding}.`),
    ),
    apart > 0 &&
      h("p.notice", `${counted(apart, "case")} in only one of the runs could not be paired.`),
    pair.gold_changes.length > 0 &&
      h(
        "p.notice",
        `${counted(pair.gold_changes.length, "gold label")} changed. `,
        pair.gold_changes_left_out
          ? "Their ids may name other cases, so they are left out"
          : ["The figures judge both runs by those of ", named(pair.b)],
        ".",
      ),
  ];
}

export function drawComparison() {
  const run = chosenRun();
  const base = baseFor(run);
  const menus = controls(
    menu("base", "Baseline", runOptions(ranked.filter((other) => other !== run)), {
      current: base.classifier,
    }),
    menu("run", "Classifier", runOptions(), { current: run.classifier }),
  );
  const pair = pairOf(base, run);
  if (!pair)
    return [menus, card("", h("p", "These two runs share no case, so they cannot be compared."))];
  const [before, after] = pair.sides;
  const filter = { run: run.classifier, base: base.classifier };
  const [fixed, broken] =
    before === "a" ? [pair.fixed_count, pair.broken_count] : [pair.broken_count, pair.fixed_count];
  const changed = (outcome) => ({ href: linkTo("cases", { ...filter, outcome }) });
  const labels = [
    linkedColumn(
      "Label",
      (row) => row.label,
      ({ label }) => ({ ...filter, label }),
    ),
    countColumn("Cases", (row) => row.n),
  ];
  return [
    menus,
    h("p.conclusion", { id: "finding" }, finding(pair, base, run)),
    caveats(pair),
    h(
      "div.tiles",
      tile(
        leader.title,
        estimate(pair.turn(pair[leader.name]), gapUnit ? "points" : "signed"),
        [before, after].map((side) => leadingText(pair[`${leader.name}_${side}`])).join(" → "),
      ),
      leadingFigures()
        .filter((figure) => figure.is_of_counts && figure !== leader)
        .map(({ name, title }) =>
          tile(`${title}, in points`, estimate(pair.turn(pair[name]), "points")),
        ),
      tile("Fixed", count(fixed), "wrong before, right now", changed("fixed")),
      tile("Broken", count(broken), "right before, wrong now", changed("broken")),
    ),
    promptCard(base, run),
    changedCases(base, run, "broken", "Broken", filter),
    changedCases(base, run, "fixed", "Fixed", filter),
    differencesCard(
      "label-differences",
      "By label",
      labels,
      labelRows(pair.per_class),
      ["Recall, in points", "recall"],
      pair,
    ),
    differencesCard(
      "slice-differences",
      "By slice",
      sliceColumns(filter),
      sliceRows(pair.slices),
      ["Accuracy, in points", "accuracy"],
      pair,
    ),
    changesCard(pair),
    correctionsBar(),
  ];
}
