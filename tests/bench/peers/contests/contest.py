"""What a contest is, and how its contenders are timed."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ASSAY = os.environ.get("ASSAY_PROGRAM", "assay")


class Unfinished(Exception):
    """A contender failed, or the answers do not agree."""


@dataclass
class Contest:
    work: str
    peer: str
    ours: list
    theirs: dict  # A command for each of the peer's settings. The quickest is kept.
    agree: Callable  # Takes both outputs, and returns what agreed.
    speed_goal: float | None  # The peer's time over ours.
    memory_goal: float | None = None  # The peer's peak over ours.
    environment: dict = field(default_factory=dict)
    folder: Path | None = None  # Where the commands run, if not in an empty one.


@dataclass
class Trial:
    seconds: float
    mebibytes: float
    output: str


@dataclass
class Outcome:
    contest: Contest
    ours: Trial
    theirs: Trial
    setting: str
    agreement: str


def peer_program(name, *arguments):
    return [sys.executable, Path(__file__).parent.parent / name, *arguments]


def require(holds, fault):
    if not holds:
        raise Unfinished(fault)


def only_run(output):
    (run,) = json.loads(output)["runs"]
    return run


def trial(command, contest, scratch):
    """The whole process, from its start. Nothing that an earlier trial stored is left for it."""
    folder = scratch / "trial"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")},
        "ASSAY_CACHE_DIR": str(folder / "cache"),
        **contest.environment,
    }
    # A child inherits its parent's peak, so the small GNU time stands between us and it.
    timed = ["/usr/bin/time", "--format=%M", f"--output={folder / 'peak'}", *command]
    with (folder / "output").open("w") as output:
        start = time.perf_counter()
        done = subprocess.run(
            timed,
            cwd=contest.folder or folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            check=False,
        )
        seconds = time.perf_counter() - start
    require(done.returncode == 0, f"{command[0]} failed:\n{done.stderr.decode()[-2000:]}")
    return Trial(
        seconds, int((folder / "peak").read_text()) / 1024, (folder / "output").read_text()
    )


def median_of(trials):
    return Trial(
        statistics.median(one.seconds for one in trials),
        statistics.median(one.mebibytes for one in trials),
        trials[-1].output,
    )


def hold(contest, rounds, scratch, earlier=None):
    """If `earlier` had the same peer's commands, they are not timed again."""

    def run(name, command):
        done = trial(command, contest, scratch)
        print(f"  {name}: {done.seconds:.3f} s, {done.mebibytes:.0f} MiB", file=sys.stderr)
        return done

    print(contest.work, file=sys.stderr)
    if earlier and earlier.contest.theirs is contest.theirs:
        ours = median_of([run("assay", contest.ours) for _ in range(rounds)])
        agreement = contest.agree(ours.output, earlier.theirs.output)
        return Outcome(contest, ours, earlier.theirs, earlier.setting, agreement)

    first = {setting: run(setting, command) for setting, command in contest.theirs.items()}
    setting = min(first, key=lambda name: first[name].seconds)
    theirs, ours = [first[setting]], [run("assay", contest.ours)]
    agreement = contest.agree(ours[0].output, theirs[0].output)
    for _ in range(rounds - 1):
        theirs.append(run(setting, contest.theirs[setting]))
        ours.append(run("assay", contest.ours))
        contest.agree(ours[-1].output, theirs[-1].output)
    return Outcome(contest, median_of(ours), median_of(theirs), setting, agreement)
