#!/usr/bin/env python3
"""Prints docs/knn.md's table: `knn` against `linear` with 5, 10 and all training cases a label."""

import argparse
import csv
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

ASSAY = Path(__file__).resolve().parent.parent / "build/assay"
MULTILINGUAL = ":paraphrase-multilingual-MiniLM-L12-v2"
CORPORA = {
    "banking77": "",
    "hint3/curekart": "",
    "hint3/powerplay11": "",
    "hint3/sofmattress": "",
    "sib200/eng_Latn": "",
    "sib200/deu_Latn": MULTILINGUAL,
    "sib200/zho_Hans": MULTILINGUAL,
}
DRAWS = 5

Cases = list[tuple[str, str]]


def read(folder: Path, split: str) -> Cases:
    (file,) = folder.glob(f"{split}.?sv")
    form: Any = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if file.suffix == ".tsv" else {}
    with file.open(newline="", encoding="utf-8") as lines:
        return [
            (row.get("text") or row["sentence"], row.get("category") or row["label"])
            for row in csv.DictReader(lines, **form)
        ]


def draw(cases: Cases, most: int, seed: int) -> Cases:
    seen: Counter[str] = Counter()
    kept = []
    for text, label in random.Random(seed).sample(cases, len(cases)):
        seen[label] += 1
        if seen[label] <= most:
            kept.append((text, label))
    return kept


def runs_on(train: Cases, test: Cases, embedder: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        for split, cases in (("train", train), ("test", test)):
            with open(f"{folder}/{split}.csv", "w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([("text", "label"), *cases])
        command = [str(ASSAY), "eval", "test.csv", "--train", "train.csv", "--keep-leaks", "--json"]
        command += ["-c", f"knn{embedder}", "-c", f"linear{embedder}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return json.loads(done.stdout)["runs"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has banking77, hint3 and sib200")
    data = parser.parse_args().data
    print("| Corpus | 5 a label | 10 a label | All |\n|---|--:|--:|--:|")
    gaps, losses = [], 0
    for name, embedder in CORPORA.items():
        train = read(data / name, "train")
        labels = {label for _, label in train}
        test = [case for case in read(data / name, "test") if case[1] in labels]
        cells = []
        for most, draws in ((5, DRAWS), (10, DRAWS), (len(train), 1)):
            pairs = [runs_on(draw(train, most, seed), test, embedder) for seed in range(draws)]
            knn, linear = (100 * mean(p[at]["accuracy"]["value"] for p in pairs) for at in (0, 1))
            losses += sum(own["tied_with_best"] is False for own, _ in pairs)
            gaps.append(knn - linear)
            cells.append(f"{knn:.1f} / {linear:.1f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\nMean lead: {mean(gaps):.1f} points. Draws that knn loses beyond chance: {losses}.")


if __name__ == "__main__":
    main()
