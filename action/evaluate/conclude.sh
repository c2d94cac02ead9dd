#!/usr/bin/env bash
# Exits as assay would: 1 for a failed gate, 2 when it could not do the job.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

case $RESULT in
  passed | evaluated) ;;
  failed)
    annotate error "The gate failed: $(jq -r '.reasons | join("; ")' "$WORK/gate.json")"
    exit 1
    ;;
  inconclusive) refuse "The gate is inconclusive: $(jq -r '.reasons | join("; ")' "$WORK/gate.json")" ;;
  *) refuse "assay could not do the job: see its error in the log above." ;;
esac
