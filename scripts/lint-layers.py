#!/usr/bin/env python3
"""Refuses a circle of includes between folders, and a library that uses a later one."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

LIBRARIES = ["support", "corpus", "classifiers", "harness", "flaky", "cli", "python"]


def includes(root: Path) -> dict[tuple[Path, Path], str]:
    """For each folder and another that it uses, one of the includes."""
    found = {}
    for library in LIBRARIES:
        for file in sorted((root / library).rglob("*")):
            if file.suffix not in (".h", ".cpp") or file.is_relative_to(root / "corpus/recipes"):
                continue
            name = file.relative_to(root)
            for header in re.findall(r'^#include "(.*)"', file.read_text("utf-8"), re.MULTILINE):
                if Path(header).parent != name.parent:
                    found[name.parent, Path(header).parent] = f"{name} includes {header}"
    return found


def faults(root: Path) -> list[str]:
    uses = includes(root)
    found = []
    order: TopologicalSorter[Path] = TopologicalSorter()
    for (user, used), example in uses.items():
        order.add(user, used)
        if used.parts[0] not in LIBRARIES[: LIBRARIES.index(user.parts[0]) + 1]:
            found.append(f"a library uses a later one: {example}")
        elif used.parts[0] == "flaky" and "flaky" not in user.parts:
            found.append(f"only cli/flaky may use flaky: {example}")
    try:
        order.prepare()
    except CycleError as circle:
        steps = [uses[user, used] for used, user in pairwise(circle.args[1])]
        found.append("folders include each other: " + "; ".join(steps))
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1] if sys.argv[1:] else "."))) or None)
