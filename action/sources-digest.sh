#!/usr/bin/env bash
# Prints a digest of what the program is built from. A release states its own, in the file SOURCES.
set -euo pipefail
cd "$(dirname "$0")/.."

find CMakeLists.txt CMakePresets.json cmake scripts support corpus classifiers harness flaky cli \
  -name __pycache__ -prune -o -type f -exec sha256sum {} + | LC_ALL=C sort | sha256sum | cut -c 1-64
