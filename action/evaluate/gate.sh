#!/usr/bin/env bash
# Judges WORK/runs against the baseline, and leaves the result as JSON, Markdown and JUnit XML.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

mapfile -t flags < <(flags_of "$INPUT_GATE_OPTIONS")
flags+=("--baseline=${INPUT_BASELINE:-$WORK/history}" ${INPUT_CONFIG:+"--config=$INPUT_CONFIG"})
if [[ $INPUT_ALLOW_MISSING_BASELINE == true || $INPUT_RESET_BASELINE == true ]]; then
  flags+=(--allow-missing-baseline)
fi

gate() {
  "$PROGRAM" gate "$WORK/runs" "${flags[@]}" --markdown "$WORK/gate.md" --junit "$WORK/gate.xml" \
    --json >"$WORK/gate.json"
}

rm -f "$WORK/gate.md"
status=0
as_plain_log gate || status=$?
case $status in
  0) set_output result passed ;;
  1) set_output result failed ;;
  *) set_output result "$([[ -s $WORK/gate.md ]] && echo inconclusive || echo error)" ;;
esac
[[ -s $WORK/gate.md ]] || exit 0 # A gate that cannot tell writes why; a fault writes nothing.
as_plain_log cat "$WORK/gate.md"

{ read -r accuracy && read -r untested; } < <(jq -cr '
  ([.runs[] | {(.title // .classifier): .accuracy.value}] | add),
  ([.runs[] | select(.baseline == null) | .title // .classifier] | join(", "))' "$WORK/gate.json")
if ((status > 1)) && jq -e 'any(.runs[]; .comparison == null)' "$WORK/gate.json" >/dev/null; then
  set_output compared false
elif [[ -n $untested ]]; then
  annotate warning "Not tested against a baseline: $untested. A passing run on the base branch makes one."
  set_output compared false
else
  set_output compared true
fi
set_output accuracy "$accuracy"
set_output json "$WORK/gate.json"
set_output junit "$WORK/gate.xml"
