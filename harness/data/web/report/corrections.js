// Gold labels that the reader has marked as wrong. The browser keeps them, where it may.
import { download, fill, h, named } from "../parts/dom.js";
import { counted } from "../parts/format.js";
import { caseIds, hasSets, labelNames, rowsOf } from "./rows.js";
import { runs } from "./runs.js";

let key = null;
let recalled = null;

// All files on a disk may share one store, and a file of predictions has no hash of its corpus.
function fingerprint() {
  const [rows, ids, names] = [rowsOf(runs[0]), caseIds(), labelNames()];
  let hash = 0;
  const mix = (text) => {
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  };
  for (let row = 0; row < rows.size; row++) {
    mix(ids[rows.case[row]]);
    mix(names[rows.gold[row]]);
  }
  return `${rows.size} ${hash}`;
}

function marks() {
  if (recalled) return recalled;
  key = `assay corrections ${runs[0].run?.corpus.hash ?? fingerprint()}`;
  try {
    recalled = new Map(JSON.parse(localStorage.getItem(key)));
  } catch {
    recalled = new Map();
  }
  return recalled;
}

function keep() {
  try {
    localStorage.setItem(key, JSON.stringify([...marks()]));
  } catch {
    // Without storage, the marks last as long as the page.
  }
  for (const bar of document.querySelectorAll(".corrections")) updateBar(bar);
}

export function correctionOf(id) {
  return marks().get(id);
}

function save() {
  const lines = [...marks()].map(([id, mark]) => `${JSON.stringify({ id, ...mark })}\n`);
  download("corrections.jsonl", "application/jsonl", lines.join(""));
}

// The button stays as it is: pressing it ends the typing of a note, which comes here mid-click.
function updateBar(bar) {
  bar.hidden = marks().size === 0;
  fill(bar.querySelector(".marked"), counted(marks().size, "label"));
  return bar;
}

export function correctionsBar() {
  const command = h("code", "assay corpus export CORPUS --corrections corrections.jsonl");
  const button = { id: "download-corrections", type: "button", onclick: save };
  return updateBar(
    h(
      "div.corrections",
      { role: "status" },
      h("span", h("span.marked"), " marked. Apply with ", command),
      h("button", button, "Download corrections"),
    ),
  );
}

export function correctionChip(id) {
  const mark = correctionOf(id);
  return mark && h("span.chip", "✎ ", named([mark.label].flat().join(", ") || "(none)"));
}

/** Lets the reader give a case another gold label or list, with a note. Calls `changed` afterwards. */
export function correctionForm(id, gold, labels, changed) {
  const present = correctionOf(id);
  const marked = [present?.label ?? (hasSets ? gold : [])].flat();
  const option = (label) => h("option", { value: label, selected: marked.includes(label) }, label);
  const choice = h(
    "select.correct",
    { multiple: hasSets },
    !hasSets && h("option", { value: "" }, "No: it is right"),
    labels.filter((label) => label !== gold).map(option),
  );
  const reason = h("input.reason", { type: "text", dir: "auto", value: present?.note });
  const onchange = () => {
    const label = hasSets ? [...choice.selectedOptions].map(({ value }) => value) : choice.value;
    if (hasSets ? JSON.stringify(label) !== JSON.stringify(gold) : label)
      marks().set(id, { label, was: gold, note: reason.value || undefined });
    else marks().delete(id);
    keep();
    changed();
  };
  return h(
    "div.controls.correction",
    { onchange },
    h("label.control", h("span", "Is the gold label wrong? It should be"), choice),
    h("label.control.wide", h("span", "Note"), reason),
  );
}
