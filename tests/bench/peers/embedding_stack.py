"""An embedding classifier as Python users build it: embedding_stack.py BACKEND WEIGHTS CORPUS.

As in assay's `knn`, the nearest training cases and a logistic regression both have a say. Its
constants are fixed, where assay chooses them on folds and calibrates.
"""

import json
import os
import sys
from pathlib import Path

import faiss
import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

backend, weights = sys.argv[1:3]
if backend == "openvino":
    threads = {"INFERENCE_NUM_THREADS": len(os.sched_getaffinity(0))}
    model = SentenceTransformer(weights, backend=backend, model_kwargs={"ov_config": threads})
else:
    model = SentenceTransformer(weights, device="cpu")
train, test = (pd.read_csv(Path(sys.argv[3]) / name) for name in ("train.csv", "test.csv"))
vectors = model.encode([*train["text"], *test["text"]], batch_size=32, normalize_embeddings=True)
known, asked = vectors[: len(train)], vectors[len(train) :]
codes, labels = pd.factorize(train["label"])

index = faiss.IndexFlatIP(known.shape[1])
index.add(known)
similarities, neighbours = index.search(asked, 20)
votes = np.zeros((len(test), len(labels)))
np.add.at(votes, (np.arange(len(test))[:, None], codes[neighbours]), np.exp(20 * similarities))
chances = LogisticRegression(C=30, max_iter=500).fit(known, codes).predict_proba(asked)
said = labels[(chances + votes / votes.sum(axis=1, keepdims=True)).argmax(axis=1)]
report = classification_report(test["label"], said, output_dict=True, zero_division=0)
print(json.dumps({"n": len(test), **report}))
