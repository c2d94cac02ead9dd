#!/usr/bin/env python3
"""Counts the false merges and false splits of `assay tests analyze` on the built-in corpus.

    scripts/cluster-quality.py build/assay train [ANALYZE FLAGS...]

Each log's excerpt becomes the failure of a test of its own. Only the scoring sees `group`. The exit
status is 1 if either share is past its bound.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from math import comb
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

CORPUS = max((Path(__file__).resolve().parent.parent / "corpus/data").glob("ci-failures*/"))
MOST_SPLIT = 0.25  # Of the pairs of one fault.
MOST_MERGED = 0.01  # Of the other pairs.


def ask(assay: str, *arguments: str) -> Any:
    done = subprocess.run([assay, *arguments, "--json"], stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"assay {arguments[0]} failed")
    return json.loads(done.stdout)


def report_of(excerpts: list[str]) -> bytes:
    suite = ElementTree.Element("testsuite", name="logs")
    for number, excerpt in enumerate(excerpts):
        case = ElementTree.SubElement(suite, "testcase", name=f"log{number}")
        ElementTree.SubElement(case, "failure").text = re.sub(r"[\x00-\x08\x0b-\x1f]", "", excerpt)
    return bytes(ElementTree.tostring(suite, encoding="utf-8"))


def pairs(sizes: Counter[Any]) -> int:
    return sum(comb(size, 2) for size in sizes.values())


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[2] not in ("train", "test"):
        sys.exit(__doc__)
    assay, split, *flags = sys.argv[1:]
    rows = (CORPUS / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, rows) if case["split"] == split]
    logs = [str(CORPUS / case["file"]) for case in cases]
    excerpts = [one["excerpt"] for one in ask(assay, "classify", "-c", "regex", *logs)["verdicts"]]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        report.write_bytes(report_of(excerpts))
        analysis = ask(assay, "tests", "analyze", str(report), *flags)

    fault_of = {
        test["id"]: cases[int(test["name"].removeprefix("log"))]["group"]
        for test in analysis["tests"]
    }
    placed = [(one["id"], fault_of[test]) for one in analysis["clusters"] for test in one["tests"]]
    if len(placed) != len(cases):
        sys.exit(f"{len(placed)} of {len(cases)} failures are in a cluster")
    cells = Counter(placed)
    clusters = Counter(cluster for cluster, _ in placed)
    faults = Counter(fault for _, fault in placed)
    mixed = sum(count > 1 for count in Counter(cluster for cluster, _ in cells).values())
    broken = sum(count > 1 for count in Counter(fault for _, fault in cells).values())
    print(f"{split}: {len(cases)} logs, {len(faults)} faults, {len(clusters)} clusters")
    merged, others = pairs(clusters) - pairs(cells), comb(len(cases), 2) - pairs(faults)
    parted, alike = pairs(faults) - pairs(cells), pairs(faults)
    print(f"false splits: {parted} of {alike} pairs of one fault ({parted / alike:.1%})")
    print(f"false merges: {merged} of {others} other pairs ({merged / others:.2%})")
    print(f"pairs in a cluster: {pairs(clusters)}")
    print(f"clusters with several faults: {mixed}; faults in several clusters: {broken}")
    if parted > MOST_SPLIT * alike or merged > MOST_MERGED * others:
        sys.exit(f"the bounds are {MOST_SPLIT:.0%} split and {MOST_MERGED:.0%} merged")


if __name__ == "__main__":
    main()
