"""A scikit-learn model as a classifier for assay.

    assay eval test.csv -c 'exec:python3 sklearn_model.py train.csv'

It learns from a CSV file with `text` and `label`, then answers each JSON line with one of its own.
To use a model that you saved, return `joblib.load(path)` from `fitted`.
"""

import csv
import json
import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline


def fitted(path: str) -> Pipeline:
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10))
    return model.fit([row["text"] for row in rows], [row["label"] for row in rows])


def main() -> None:
    model = fitted(sys.argv[1])
    for line in sys.stdin.buffer:
        case = json.loads(line)
        chances = model.predict_proba([case["text"]])[0]
        verdict = {
            "id": case["id"],
            "label": model.classes_[chances.argmax()],
            "confidence": chances.max(),
            "probabilities": dict(zip(model.classes_, chances, strict=True)),
        }
        print(json.dumps(verdict), flush=True)


if __name__ == "__main__":
    main()
