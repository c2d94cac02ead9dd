"""Runs assay beside its peers on the same input and cores, checks that the answers agree, and
prints ratios of median time and peak memory. Run it on an idle machine."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from contests import banking, figures, logs, requests
from contests.contest import Unfinished, hold
from contests.table import table

ROOT = Path(__file__).resolve().parents[4]
CONTESTS = {
    "requests": requests.contests,
    "million": figures.million,
    "bootstrap": figures.bootstrap,
    "banking77": banking.contests,
    "few-shot": banking.few_shot,
    "logs": logs.contests,
}
NAMES = [*CONTESTS, "encoder"]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="CONTEST", help=f"of {', '.join(NAMES)} (default: all)")
    add("--rounds", type=int, default=3, help="trials of each contender (3)")
    add("--cores", type=int, default=2, help="and as many threads (2)")
    add("--scale", type=float, default=1, help="a share of each input, for a quick try")
    add("--data", type=Path, default=ROOT.parent / "shared/data", help="has banking77/, veloren/")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no contest is called {', '.join(unknown)}")
    options.data = options.data.resolve()
    return options


def main():
    options = parse_options()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    options.cores = len(os.sched_getaffinity(0))
    outcomes, tables, status = [], [], 0
    for name in options.names or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            try:
                if name == "encoder":
                    from contests.encoder import encoder_table  # PyTorch is slow to import.

                    tables.append(encoder_table(options, Path(folder)))
                    continue
                for contest in CONTESTS[name](options, Path(folder)):
                    earlier = outcomes[-1] if outcomes else None
                    outcomes.append(hold(contest, options.rounds, Path(folder), earlier))
            except Unfinished as fault:
                print(f"error: {name}: {fault}", file=sys.stderr)
                status = 1
    if outcomes:
        tables.insert(0, table(outcomes, options.rounds))
    print("\n\n".join(tables))
    return status


sys.exit(main())
