"""The percentile interval of macro F1 by SciPy and scikit-learn: scipy_bootstrap.py CSV WORKERS."""

import json
import multiprocessing
import sys

import numpy as np
import pandas as pd
import sklearn
from scipy import stats
from sklearn.metrics import f1_score

DRAWS = 2000

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
rows = pd.read_csv(sys.argv[1], usecols=["label", "predicted"])
workers = int(sys.argv[2])
codes, _ = pd.factorize(pd.concat([rows["label"], rows["predicted"]]))
sides = codes.astype(np.int8).reshape(2, -1)


def macro_f1(gold, said):
    return f1_score(gold, said, average="macro")


def draws(seed):
    return stats.bootstrap(
        tuple(sides),
        macro_f1,
        n_resamples=DRAWS // workers,
        batch=20,
        paired=True,
        vectorized=False,
        method="percentile",
        rng=seed,
    ).bootstrap_distribution


with multiprocessing.get_context("fork").Pool(workers) as pool:
    low, high = np.percentile(np.concatenate(pool.map(draws, range(workers))), [2.5, 97.5])
print(json.dumps({"value": macro_f1(*sides), "low": low, "high": high}))
