"""The types of what results hold. docs/figures.md says what each key means."""

from __future__ import annotations

from ._record import Estimate, Record


class Figures(Record):
    """Those that the kind of task lacks are not there."""

    accuracy: Estimate
    macro_f1: Estimate
    weighted_f1: Estimate
    balanced_accuracy: Estimate
    mcc: Estimate
    kappa: Estimate
    micro_f1: Estimate
    samples_f1: Estimate
    hamming_loss: Estimate
    mae: Estimate
    quadratic_kappa: Estimate
    in_scope_accuracy: Estimate
    out_of_scope_recall: Estimate


class LabelFigures(Record):
    precision: Estimate
    recall: Estimate
    f1: Estimate
    support: int


class Calibration(Record):
    n: int
    ece: float | None
    brier: float | None
    auroc: float | None
    log_loss: float | None
    verdict: str | None
    intervals: dict[str, Estimate]
    bins: list[Record]


class Confusion(Record):
    labels: list[str]
    counts: list[list[int]]


class Cell(Figures):
    corpus: str
    classifier: str
    per_label: int | None
    draws: int
    runs: list[int]
    sd: float | None
    sds: dict[str, float]
    best: bool
    tied_with_best: bool | None


class Suite(Record):
    figure: str
    corpora: list[str]
    cells: list[Cell]
    comparisons: list[Record]
    ranking: list[Record]
    rank_tests: list[Record]
    failures: list[Record]


class Pair(Figures):
    """Its figures are differences: b's minus a's."""

    a: str
    b: str
    n: int
    verdict: str
    p_value: float
    p_holm: float
    accuracy_a: Estimate
    accuracy_b: Estimate
    fixed_count: int
    broken_count: int
    fixed: list[Record]
    broken: list[Record]
    per_class: dict[str, Record]
    slices: dict[str, dict[str, Record]]


class Check(Record):
    name: str
    passed: bool
    verdict: str
    finding: str


class GatedRun(Record):
    classifier: str
    passed: bool
    verdict: str
    baseline: str | None
    accuracy: Estimate
    checks: list[Check]
    comparison: Pair | None
