#!/usr/bin/env python3
"""Prints the tables of results/real-logs.md: real-logs.py PROGRAM [--excerpts]

It fails if the excerpts miss their targets, and exits 77 without ../shared/data/real-ci-logs.
"""

import csv
import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared/data/real-ci-logs"
SPECS = ("regex", "hybrid:lexical", "knn:lexical", "knn")
Row = dict[str, Any]


def is_set_aside(project: str) -> bool:
    # The first two were seen before the split, and the groups run1, run2, ... are one project.
    if project in ("git/git", "vim/vim") or project.startswith("run"):
        return False
    return hashlib.sha256(project.encode()).digest()[0] % 5 < 2


def rows_of(name: str) -> list[Row]:
    rows = map(json.loads, (DATA / name).read_text().splitlines())
    return [row for row in rows if is_set_aside(row["group"])]


def assay(*arguments: str | Path, rows: list[Row] | None = None) -> Any:
    lines = "".join(json.dumps(row) + "\n" for row in rows or [])
    command = [sys.argv[1], *arguments, "--json"]
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def verdicts_on(logs: list[Row], spec: str) -> list[Row]:
    return list(assay("classify", *(DATA / log["file"] for log in logs), "-c", spec)["verdicts"])


def accuracy(rows: list[Row]) -> str:
    figure = assay("score", "-", rows=rows)["runs"][0]["accuracy"]
    return f"{figure['value']:.1%} [{100 * figure['low']:.0f}, {100 * figure['high']:.0f}]"


def excerpts_hold(logs: list[Row]) -> bool:
    held = []
    for log, verdict in zip(logs, verdicts_on(logs, "regex"), strict=True):
        excerpt = " ".join(verdict["excerpt"].split())
        held.append([" ".join(line.split()) in excerpt for line in log["evidence"]])
    every, none = sum(map(all, held)) / len(held), 1 - sum(map(any, held)) / len(held)
    print(f"Of {len(held)} excerpts, {every:.1%} hold every marked line, and {none:.1%} none.")
    return every >= 0.75 and none <= 0.04


def print_causes(logs: list[Row], verdicts: dict[str, list[Row]], causes: dict[str, str]) -> None:
    bugs = sum(cause == "genuine_bug" for cause in causes.values())
    print(
        f"\n| SPEC | All {len(causes)} | The {len(causes) - bugs} that are no `genuine_bug` ",
        end="",
    )
    print("| Wrong, of answers at 0.8 or more |\n|---|--:|--:|--:|")
    for spec, answers in verdicts.items():
        pairs = [(log, one) for log, one in zip(logs, answers, strict=True) if log["id"] in causes]
        rows = [
            {"label": causes[log["id"]], "predicted": one["label"], "group": log["group"]}
            for log, one in pairs
        ]
        others = [row["label"] == row["predicted"] for row in rows if row["label"] != "genuine_bug"]
        wrong = [
            one["label"] != causes[log["id"]]
            for log, one in pairs
            if (one["confidence"] or 0) >= 0.8
        ]
        shares = f"{sum(others) / len(others):.1%} | {sum(wrong)} of {len(wrong)}"
        print(f"| `{spec}` | {accuracy(rows)} | {shares} |")
    print(f"| always `genuine_bug` | {bugs / len(causes):.1%} | 0.0% | |")


def main() -> int:
    if not DATA.is_dir():
        print("skipped: ../shared/data/real-ci-logs is absent")
        return 77
    logs = rows_of("marked.jsonl")
    is_held = excerpts_hold(logs)
    if "--excerpts" not in sys.argv:
        given = {row["id"]: row["label"] for row in rows_of("causes.jsonl")}
        with (ROOT / "results/real-logs.csv").open() as file:
            added = {row["id"]: row["label"] for row in csv.DictReader(file)}
        verdicts = {spec: verdicts_on(logs, spec) for spec in SPECS}
        print_causes(logs, verdicts, given | added)
        print_causes(logs, verdicts, given)
    return 0 if is_held else 1


if __name__ == "__main__":
    sys.exit(main())
