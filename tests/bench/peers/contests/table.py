"""Outcomes as Markdown."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path


def three_digits(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}".rstrip(".")


def against_goal(ratio, goal):
    shown = f"**{three_digits(ratio)}**"
    if goal is None:
        return shown
    return f"{shown} ({round(goal, 2):g}{'' if ratio >= goal else ', missed'})"


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}"


def versions():
    wanted = (Path(__file__).parent.parent / "requirements.txt").read_text()
    names = re.findall(r"^[\w-]+", wanted, re.MULTILINE)
    return ", ".join(f"{name} {metadata.version(name)}" for name in names)


def table(outcomes, rounds):
    lines = [
        "| Work | Peer | assay | The peer | Times as fast (goal) | Times less memory (goal) |",
        "|---|---|--:|--:|--:|--:|",
    ]
    for outcome in outcomes:
        contest, ours, theirs = outcome.contest, outcome.ours, outcome.theirs
        cells = [
            contest.work,
            f"{contest.peer} ({outcome.setting})",
            *(f"{three_digits(one.seconds)} s, {one.mebibytes:,.0f} MiB" for one in (ours, theirs)),
            against_goal(theirs.seconds / ours.seconds, contest.speed_goal),
            against_goal(theirs.mebibytes / ours.mebibytes, contest.memory_goal),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    lines += ["", f"Medians of {rounds} on {machine()}. The answers agree:", ""]
    lines += [f"- {outcome.contest.work}: {outcome.agreement}." for outcome in outcomes]
    return "\n".join([*lines, "", f"Peers: {versions()}."])
