#!/usr/bin/env bash
# Adds the new runs to the history. Besides the newest of each classifier, corpus and draw, those stay that the gate needs:
# the oldest, the anchor, and any that took another classifier's place.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

mkdir -p "$WORK/history"
for run in "$WORK"/runs/*/; do
  run=${run%/}
  # Two jobs can start a run in the same second, and so under the same name.
  place=$WORK/history/${run##*/}
  while [[ -e $place ]]; do place+=+; done
  cp -R "$run" "$place"
done
cd "$WORK/history"
shopt -s nullglob
jq -nr --argjson keep "$INPUT_KEEP" '[inputs | . + {folder: (input_filename | split("/")[1])}]
  | [group_by(.folder)[] | add]
  | group_by([.classifier, (select(.corpora | length > 0).corpus.name), .settings.per_label, .settings.draw])[]
  | sort_by(.time)
  | (map(select(.anchor)) | last.folder) as $anchor
  | .[1:] | reverse | .[$keep:][] | select(.folder != $anchor and (.replaced | length) == 0)
  | .folder' ./*/run.json ./*/gate.json |
  while IFS= read -r folder; do rm -r "./$folder"; done
