"""assay's figures, without intervals, by pandas and scikit-learn: sklearn_figures.py FILE ENGINE.

Labels become integer codes first, on which scikit-learn is many times as fast as on text.
"""

import json
import sys

import numpy as np
import pandas as pd
import sklearn
from sklearn import metrics

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
path, engine = sys.argv[1:]
if path.endswith(".csv"):
    names = pd.read_csv(path, nrows=0).columns.drop("id")
    types = {name: float if name.startswith(("conf", "prob_")) else "category" for name in names}
    rows = pd.read_csv(path, engine=engine, usecols=list(types), dtype=types)
else:
    rows = pd.read_json(path, lines=True, engine=engine)
    rows = rows.astype({"label": "category", "predicted": "category"})
labels = rows["label"].cat.categories.union(rows["predicted"].cat.categories)
gold, said = (
    rows[name].cat.set_categories(labels).cat.codes.to_numpy() for name in ("label", "predicted")
)
right = gold == said
if "confidence" in rows:
    chances, confidence = None, rows["confidence"].to_numpy()
else:
    chances = rows["prob_" + labels].to_numpy()
    confidence = chances[np.arange(len(rows)), said]

precision, recall, f1, support = metrics.precision_recall_fscore_support(gold, said)
figures = {
    "overall": {
        "accuracy": right.mean(),
        "macro_f1": f1.mean(),
        "weighted_f1": f1 @ support / support.sum(),
        "balanced_accuracy": recall.mean(),
        "mcc": metrics.matthews_corrcoef(gold, said),
        "kappa": metrics.cohen_kappa_score(gold, said),
    },
    "calibration": {
        "brier": metrics.brier_score_loss(right, confidence),
        "auroc": metrics.roc_auc_score(right, confidence),
    },
    "per_class": {
        label: {"precision": precision[at], "recall": recall[at], "f1": f1[at]}
        for at, label in enumerate(labels)
    },
    "confusion": metrics.confusion_matrix(gold, said).tolist(),
}
if chances is not None:
    figures["calibration"]["log_loss"] = metrics.log_loss(gold, chances)
    figures["slices"] = {
        name: pd.Series(right).groupby(rows[name], observed=True).mean().to_dict()
        for name in ("language", "channel")
    }
print(json.dumps(figures))
