#!/usr/bin/env bash
# Tests the verdicts for drift, and writes the job summary and the page.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

files=()
while read -r pattern; do
  if [[ -e $pattern ]]; then found=("$pattern"); else mapfile -t found < <(compgen -G "$pattern" | sort -V); fi
  ((${#found[@]} > 0)) || refuse "verdicts: no file matches \"$pattern\""
  files+=("${found[@]}")
done < <(lines_of "$INPUT_VERDICTS")

mapfile -t flags < <(flags_of "$INPUT_MONITOR_OPTIONS")
[[ $INPUT_REPORT_TEXT == true ]] || flags+=(--no-text)

monitor() {
  "$PROGRAM" monitor "--reference=$INPUT_REFERENCE" "--html=$WORK/monitor.html" \
    "--markdown=$WORK/monitor.md" --json "${flags[@]}" -- "${files[@]}" >"$WORK/monitor.json"
}

status=0
as_plain_log monitor || status=$?
if ((status > 1)); then
  set_output result error
  exit
fi
summarise "$WORK/monitor.md"
set_output json "$WORK/monitor.json"
set_output html "$WORK/monitor.html"
set_output result "$(jq -r 'if .drift then "drifted" else "steady" end' "$WORK/monitor.json")"
