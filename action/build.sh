#!/usr/bin/env bash
# Leaves a working assay at PROGRAM: the one from the cache, or else a new one.
# shellcheck source=action/runner.sh
source "${0%/*}/runner.sh"

works() { "$PROGRAM" --version >/dev/null 2>&1; }

if works; then exit 0; fi
# A program from the cache may only lack its shared libraries.
"$GITHUB_ACTION_PATH/scripts/install-packages" build
if works; then exit 0; fi
"$GITHUB_ACTION_PATH/scripts/build"
install -D "$GITHUB_ACTION_PATH/build/assay" "$PROGRAM"
if [[ -d $GITHUB_ACTION_PATH/build/assay.lib ]]; then
  cp -R "$GITHUB_ACTION_PATH/build/assay.lib" "${PROGRAM%/*}/"
fi
