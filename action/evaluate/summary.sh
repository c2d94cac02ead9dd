#!/usr/bin/env bash
# Writes WORK/report.md, verdict first, and as much of it as GitHub takes as the job summary.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

case $RESULT:$COMPARED in
  passed:true) verdict=passed ;;
  passed:*) verdict="passed, but a baseline is missing" ;;
  failed:*) verdict=failed ;;
  *) verdict="could not judge this commit" ;;
esac
report=$WORK/report.md
printf '# %s: %s\n\nCommit %s, [log and summary](%s)%s\n\n' "$INPUT_NAME" "$verdict" "$COMMIT" \
  "$(this_run)" "${ARTIFACT_URL:+, [HTML report]($ARTIFACT_URL)}" >"$report"

if [[ -s $WORK/gate.md ]]; then
  cat "$WORK/gate.md" >>"$report"
else
  # The message stays in the log, where GitHub masks any secret that a classifier printed.
  echo "The log says why." >>"$report"
fi
cp "$report" "$WORK/verdict.md" # The comment stops here; the summary goes on to the figures.

if [[ $RESULT != error ]]; then
  if as_plain_log "$PROGRAM" report "$WORK/runs" --format markdown -o "$WORK/figures.md"; then
    { echo && cat "$WORK/figures.md"; } >>"$report"
  else
    annotate warning "The summary lacks the figures by label: assay report failed."
  fi
fi
summarise "$report"
