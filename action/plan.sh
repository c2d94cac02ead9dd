#!/usr/bin/env bash
# What every mode starts with: the program's place, and an empty folder to work in.
# shellcheck source=action/runner.sh
source "${0%/*}/runner.sh"

check_inputs() {
  local modes=("$GITHUB_ACTION_PATH"/action/*/plan.sh)
  modes=("${modes[@]%/plan.sh}")
  modes=("${modes[@]##*/}")
  [[ $INPUT_MODE =~ ^[a-z-]+$ && " ${modes[*]} " == *" $INPUT_MODE "* ]] ||
    refuse "mode takes one of: ${modes[*]}; not \"$INPUT_MODE\""
  [[ $INPUT_NAME =~ ^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$ && ${#INPUT_NAME} -le 64 ]] ||
    refuse "name takes up to 64 letters and digits, joined by . _ or -, not \"$INPUT_NAME\""
  check_booleans comment artifact
}

build_digest() {
  {
    cat /etc/os-release 2>/dev/null || uname -sr
    "$GITHUB_ACTION_PATH/action/sources-digest.sh"
  } | short_hash
}

plan_program() {
  local program=$RUNNER_TEMP/assay/program/assay
  if [[ -z $INPUT_BINARY ]]; then
    set_output program-key "assay/program/$(uname -m)/$(build_digest)"
  else
    program=$(PATH=$PWD:$PATH type -P -- "$INPUT_BINARY") ||
      refuse "binary: \"$INPUT_BINARY\" is not a program; a downloaded one may need chmod +x"
    [[ $program == /* ]] || program=$PWD/$program
  fi
  set_output program "$program"
}

for tool in curl jq; do
  command -v "$tool" >/dev/null || refuse "this Action needs $tool: install it in an earlier step"
done
check_inputs
plan_program
work=$RUNNER_TEMP/assay/work/$INPUT_NAME
# Each mode has its own, so that one job can use several.
[[ $INPUT_MODE == evaluate ]] || work+=+$INPUT_MODE
rm -rf "$work"
mkdir -p "$work"
set_output work "$work"
