"""Excerpts and rules over a gigabyte of logs, beside a search that only counts lines."""

import itertools
import json
import os
import re
import subprocess

from contests.contest import ASSAY, Contest, require

WORDS = "error|failed|panic|timeout|timed out|refused|killed|fatal|exception|denied|abort|segfault"


def real_logs(options, folder):
    if (options.data / "veloren/logs").is_dir():
        return "Veloren", [p.read_bytes() for p in sorted(options.data.glob("veloren/logs/*"))]
    cases = folder / "built-in.jsonl"
    subprocess.run([ASSAY, "corpus", "export", "-o", cases], stdout=2, check=True)
    return "built-in", [json.loads(line)["text"].encode() for line in cases.open()]


def contest_on(texts, total, work, options, folder):
    """`texts` are written over and over, each time to a file of its own, up to `total` bytes."""
    folder.mkdir()
    names, written = [], 0
    for text in itertools.cycle(texts):
        if written >= total:
            break
        names.append(f"{len(names)}.log")
        written += (folder / names[-1]).write_bytes(text)
    (folder / "names").write_text("\n".join(names))
    os.sync()  # Or the first trial shares the machine with the writing.
    matching = re.compile(f"^[^\n]*?(?:{WORDS})".encode(), re.MULTILINE)
    counts = [len(matching.findall(text)) for text in texts]
    expected = sum(itertools.islice(itertools.cycle(counts), len(names)))

    def agree(ours, theirs):
        verdicts = json.loads(ours)["verdicts"]
        require(len(verdicts) == len(names), "a log has no verdict")
        for at, verdict in enumerate(verdicts):
            first = verdicts[at % len(texts)]
            same = all(verdict[key] == first[key] for key in ("label", "excerpt"))
            require(verdict["label"] and same, f"{names[at]} is judged unlike its copy")
        require(sum(map(int, theirs.split())) == expected, "grep's count is wrong")
        return "every copy of a log has the same verdict, and grep's count is right"

    share = -(-len(names) // options.cores)
    return Contest(
        work=f"{written / 1e9:.2g} GB of {work}, in {len(names):,} files",
        peer="`grep -E -c`",
        ours=[ASSAY, "classify", "-c", "regex", "--json", f"-j{options.cores}", *names],
        theirs={
            f"{options.cores} at once": ["xargs", "-a", "names", f"-P{options.cores}"]
            + [f"-n{min(share, 500)}", "grep", "--line-buffered", "-a", "-h", "-E", "-c", WORDS]
        },
        agree=agree,
        speed_goal=1 / 3,
        environment={"LC_ALL": "C"},
        folder=folder,
    )


def contests(options, folder):
    source, logs = real_logs(options, folder)
    total = 1e9 * options.scale
    yield contest_on(logs, total, f"{source} logs", options, folder / "apart")
    joined = b"".join(logs)
    joined *= round(total / 10 / len(joined)) or 1
    yield contest_on([joined], total, f"{source} logs, joined", options, folder / "joined")
