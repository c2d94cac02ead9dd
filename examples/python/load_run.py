"""Loads a run into pandas, and prints its accuracy by label and its commonest confusions.

python3 load_run.py RUN_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd


def load_run(folder: Path) -> pd.DataFrame:
    """A row a case and repeat, with `right` added. A case with an error has no prediction."""
    (file,) = folder.glob("predictions.jsonl*")  # It may be gzipped.
    # Ids and labels such as "007" must stay text.
    rows = pd.read_json(file, lines=True, dtype=False, convert_dates=False, precise_float=True)
    rows["predicted"] = rows.get("predicted")
    rows["right"] = rows["label"] == rows["predicted"]
    return rows


def main() -> None:
    rows = load_run(Path(sys.argv[1]))
    print(f"accuracy {rows['right'].mean():.4f} on {len(rows)} rows\n")
    print(rows.groupby("label")["right"].agg(["mean", "size"]), end="\n\n")
    wrong = rows[~rows["right"]].fillna({"predicted": "(error)"})
    print(wrong.groupby(["label", "predicted"]).size().nlargest(5).to_string())


if __name__ == "__main__":
    main()
