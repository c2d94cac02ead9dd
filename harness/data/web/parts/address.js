// What is shown is all in the address, after the #, so that a view can be shared.

function parameters() {
  return new URLSearchParams(location.hash.slice(1));
}

export function asked(key) {
  return parameters().get(key) ?? "";
}

/** The present address with some changes. An empty value removes its key. */
export function changed(changes, base = parameters()) {
  for (const [key, value] of Object.entries(changes)) {
    if (value == null || value === "") base.delete(key);
    else base.set(key, value);
  }
  return `#${base}`;
}

/** The address of another view. Of the present one, only the corpus and run carry over. */
export function linkTo(view, changes = {}) {
  return changed(
    { view, column: asked("column"), run: asked("run"), ...changes },
    new URLSearchParams(),
  );
}

export function go(changes) {
  location.hash = changed(changes);
}

/** Records a change that has been drawn already, such as a key press, without a history entry. */
export function note(changes) {
  history.replaceState(null, "", changed(changes));
}
