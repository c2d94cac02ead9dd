"""Writes captures as a corpus: cases.jsonl, a gzipped log a case, and where each one failed."""

import gzip
import json
from collections import Counter
from pathlib import Path
from typing import Any

from .platforms import PLATFORMS, Log, wrap
from .proof import Capture
from .recipe import RECIPES, Recipe

BUILT_IN = RECIPES.parent / "data/ci-failures-v3"
FAR_LINES = 250
Row = dict[str, Any]


def deal_platforms(recipes: list[Recipe], settled: dict[str, str]) -> dict[str, str]:
    """A platform for each case id, so that each label has an even share of each in each split.

    A case keeps the platform that `settled` gives it, so new recipes change no other's log.
    """
    cases = [
        (recipe, case_id, recipe.platform or settled.get(case_id))
        for recipe in sorted(recipes, key=lambda each: each.group)
        for case_id in map(recipe.case_id, range(recipe.variations))
    ]
    dealt: dict[str, str] = {}
    shares: Counter[tuple[str, str, str]] = Counter()
    for recipe, case_id, fixed in sorted(cases, key=lambda case: not case[2]):
        rarest = min((shares[recipe.label, recipe.split, name], name) for name in PLATFORMS)[1]
        dealt[case_id] = fixed or rarest
        shares[recipe.label, recipe.split, dealt[case_id]] += 1
    return dealt


def hardness(capture: Capture, log: Log) -> str:
    """Why the case is hard, or "none"."""
    recipe = capture.recipe
    if recipe.difficulty == "hard":
        return "misleading_or_terse"
    if recipe.label != "unknown" and log.text.count("\n") - log.failing_step[1] >= FAR_LINES:
        return "far_above_the_end"
    retried = any(outcome.step.name == "Download rates" for outcome in capture.outcomes)
    return "retried_download" if retried and recipe.label != "network_timeout" else "none"


def read_rows(folder: Path) -> list[Row]:
    lines = (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def read_steps(folder: Path) -> dict[str, tuple[int, int]]:
    steps = json.loads((folder / "logs/failing-steps.json").read_text(encoding="utf-8"))
    return {case_id: (first, last) for case_id, (first, last) in steps.items()}


def rows_to_keep(folder: Path, recipes: dict[str, Recipe]) -> list[Row]:
    """The folder's cases whose id `recipes` has, each in the split where its recipe now is."""
    rows = read_rows(folder) if (folder / "cases.jsonl").exists() else []
    return [row | {"split": recipes[row["id"]].split} for row in rows if row["id"] in recipes]


def read_log(folder: Path, row: Row) -> str:
    return gzip.decompress((folder / row["file"]).read_bytes()).decode()


def row_of(capture: Capture, log: Log, platform: str) -> Row:
    recipe, trap = capture.recipe, hardness(capture, log)
    return {
        "id": capture.case_id,
        "file": f"logs/{capture.case_id}.log.gz",
        "label": recipe.label,
        "group": recipe.group,
        "split": recipe.split,
        "evidence": capture.evidence,
        "toolchain": recipe.toolchain,
        "platform": platform,
        "origin": "composed" if recipe.composed else "staged",
        "labelled_by": "model" if recipe.composed else "construction",
        "difficulty": "plain" if trap == "none" else "hard",
        "trap": trap,
    }


def write_corpus(
    folder: Path, kept: list[Row], captures: list[Capture], platforms: dict[str, str]
) -> None:
    """Replaces the folder's cases by those to keep and those captured."""
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    rows, steps = list(kept), read_steps(folder) if kept else {}
    for capture in captures:
        case_id, platform = capture.case_id, platforms[capture.case_id]
        log = wrap(platform, case_id, capture.job, capture.outcomes, bool(capture.recipe.composed))
        rows.append(row_of(capture, log, platform))
        steps[case_id] = log.failing_step
        (folder / rows[-1]["file"]).write_bytes(gzip.compress(log.text.encode(), mtime=0))
    rows.sort(key=lambda row: row["id"])
    steps = {row["id"]: steps[row["id"]] for row in rows}
    (folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    (folder / "logs/failing-steps.json").write_text(json.dumps(steps) + "\n", "utf-8")
    for file in (folder / "logs").glob("????????????.log.gz"):
        if file.name.removesuffix(".log.gz") not in steps:
            file.unlink()
