#!/usr/bin/env bash
# Refuses a slip in the inputs before the program is built.
# shellcheck source=action/runner.sh
source "${0%/*}/../runner.sh"

check_booleans report-text
[[ -n $(lines_of "$INPUT_VERDICTS") ]] || refuse "verdicts takes a file or a glob on each line"
[[ -n $INPUT_REFERENCE ]] || refuse "reference takes the run or the file to test for drift against"
