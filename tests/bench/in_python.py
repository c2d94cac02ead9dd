"""The package beside scikit-learn, in a Python that has both: python in_python.py"""

import statistics
import subprocess
import sys
import time

import assay
import numpy as np
from sklearn import metrics

CASES, LABELS, ROUNDS = 1_000_000, 20, 5


def ours(gold, said):
    run = assay.score(gold, said)
    return run.macro_f1.value, run.mcc.value, run.kappa.value


def theirs(gold, said):
    report = metrics.classification_report(gold, said, output_dict=True)
    metrics.confusion_matrix(gold, said)
    mcc, kappa = metrics.matthews_corrcoef(gold, said), metrics.cohen_kappa_score(gold, said)
    return report["macro avg"]["f1-score"], mcc, kappa


def timed(work, *arguments):
    started = time.perf_counter()
    figures = work(*arguments)
    return time.perf_counter() - started, figures


def import_seconds(module):
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def show(work, pairs):
    own, peer = map(statistics.median, zip(*pairs, strict=True))
    print(f"| {work} | {own:.3f} s | {peer:.2f} s | **{peer / own:.0f}** |", flush=True)


def main():
    random = np.random.default_rng(0)
    gold = random.integers(LABELS, size=CASES)
    said = np.where(random.random(CASES) < 0.8, gold, random.integers(LABELS, size=CASES))
    names = np.array([f"intent_{number:02}" for number in range(LABELS)])
    for form, spelled in (("whole numbers", np.arange(LABELS)), ("NumPy's texts", names)):
        pairs = []
        for _ in range(ROUNDS):
            own, figures = timed(ours, spelled[gold], spelled[said])
            peer, expected = timed(theirs, spelled[gold], spelled[said])
            assert np.allclose(figures, expected, rtol=0, atol=1e-9)
            pairs.append((own, peer))
        show(f"a million labels, as {form}", pairs)
    modules = ("assay", "sklearn.metrics")
    show("the import", [[*map(import_seconds, modules)] for _ in range(ROUNDS)])


main()
