"""MTEB's protocol for classification: few_shot_stack.py WEIGHTS CORPUS.

Ten draws of eight cases a label, and a logistic regression on each. No text is embedded twice.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

model = SentenceTransformer(sys.argv[1], device="cpu")
train, test = (pd.read_csv(Path(sys.argv[2]) / name) for name in ("train.csv", "test.csv"))
draws = [train.sample(frac=1, random_state=seed).groupby("label").head(8) for seed in range(10)]
drawn = pd.concat(draws).index.unique()
vectors = model.encode([*train["text"][drawn], *test["text"]], normalize_embeddings=True)
accuracies = []
for draw in draws:
    fitted = LogisticRegression(C=1).fit(vectors[drawn.get_indexer(draw.index)], draw["label"])
    said = fitted.predict(vectors[len(drawn) :])
    report = classification_report(test["label"], said, output_dict=True, zero_division=0)
    accuracies.append(report["accuracy"])
print(json.dumps({"draws": len(accuracies), "accuracy": np.mean(accuracies)}))
