#!/usr/bin/env bash
# Exits as assay did: 1 for drift, 2 when it could not do the job.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

case $RESULT in
  steady) ;;
  drifted)
    annotate error "$(jq -r '.findings[0]' "$WORK/monitor.json")"
    exit 1
    ;;
  *) refuse "assay could not do the job: see its error in the log above." ;;
esac
