"""The calls. Each gives its arguments to the engine, and wraps what comes back."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from . import _engine
from ._arrays import Arrays
from ._classifiers import Estimator, classifiers_of
from ._corpora import corpora_of, corpus_of
from ._errors import Error
from ._models import Model
from ._progress import Listener
from ._results import Comparison, Evaluation, Gate, Result, Run, Scored
from ._tables import is_path, is_table, refuse_other_orders, table_of
from ._values import is_a, text_of

OURS = {"cv": "folds", "random_state": "seed", "n_jobs": "jobs", "pos_label": "positive"}


def flag_texts(options: Mapping[str, Any]) -> dict[str, list[str]]:
    """As they would be typed: a list repeats its flag, and a dict gives KEY=VALUE."""
    texts = {}
    for key, value in options.items():
        if key in OURS:
            raise Error(f'unknown option "{key}"', [f'did you mean "{OURS[key]}"?'])
        try:
            if isinstance(value, Mapping):
                texts[key] = [f"{text_of(name)}={text_of(item)}" for name, item in value.items()]
            elif hasattr(value, "__iter__") and not isinstance(value, str | bytes):
                texts[key] = [text_of(item) for item in value]
            elif value is not None:
                texts[key] = [text_of(value)]
        except TypeError as fault:
            raise Error(f"{key}= takes texts and numbers, and {fault}") from None
    return texts


def add_label_order(data: Any, options: dict[str, Any]) -> None:
    """Of a scale, from the one column of ordered categories that pandas has."""
    if options.get("kind") == "ordinal" and is_a(
        data, "pandas", "DataFrame", "Series", "Categorical"
    ):
        types = data.dtypes if data.ndim == 2 else [data.dtype]
        orders = {tuple(each.categories) for each in types if getattr(each, "ordered", False)}
        if len(orders) == 1:
            options.setdefault("label_order", orders.pop())


def runs_of(given: Sequence[Any]) -> list[Any]:
    runs: list[Any] = []
    for each in given:
        if isinstance(each, Scored):
            runs.append(each._held())
        elif is_path(each):
            runs.append(each)
        elif is_table(each):
            runs.append(table_of(each, "predictions", is_kept=True))
        elif isinstance(each, list | tuple) and all(
            isinstance(run, Scored) or is_path(run) or is_table(run) for run in each
        ):
            runs += runs_of(each)
        else:
            raise Error(
                f"a run cannot be of the type {type(each).__name__}",
                ["give a result, a path, or a table; assay.score(y_true, y_pred) makes a run"],
            )
    if not runs:
        raise Error("no run was given")
    return runs


def checked(runs: _engine.Runs, listener: Listener, models: Mapping[str, Model]) -> Evaluation:
    """Raises where the program's status would be 2, and warns of cases with no answer."""
    result = Evaluation(runs)
    faults = runs.faults()
    for run in result.runs:
        if not run.errors or (listener.quiet and not run.no_score):
            continue
        first = _engine.printable(run.failures[0].message or run.failures[0].kind)
        name = _engine.printable(run.classifier)
        if run.errors == run.n:
            hints = [f"the first: {first}", "the exception's .result has every run, with .failures"]
            faults.insert(0, (f"{name}: {run.no_score}", hints))
        else:
            listener.warn(
                f"{name}: no answer for {run.errors:,} of {run.n:,} cases, which count as wrong; "
                f"see .failures. The first: {first}"
            )
    if faults:
        error = Error(*faults[0])
        error.result = result
        raise error from cause_of(error, models)
    return result


def cause_of(error: Error, models: Mapping[str, Model]) -> BaseException | None:
    named = [name for name in models if name in error.message and models[name].first_exception]
    return models[max(named, key=len)].first_exception if named else None


def evaluate(
    corpus: Any = _engine.default_corpus,
    classifiers: Any = None,
    *,
    train: Any = None,
    quiet: bool = False,
    **options: Any,
) -> Evaluation:
    """Runs classifiers over labelled cases, as `assay eval` does.

    corpus: a path, a DataFrame, an Arrow table, a Dataset or DatasetDict, a list of dicts, or
        {"text": texts, "label": labels}. A list of those, or a dict by name, is a suite.
    classifiers: SPECs such as "knn", functions, estimators and pipelines, in a list or by name.
    options: the program's flags, such as folds=5, label_column="team" or seed=1.
        Nothing is stored without out="results".
    """
    listed = classifiers_of(classifiers)
    models = {name: model for name, model in listed if isinstance(model, Model)}
    add_label_order(corpus, options)
    with Listener(quiet) as listener:
        for name, model in models.items():
            if train is None and isinstance(model, Estimator) and model.forgets():
                listener.warn(
                    f"{name} is fitted, but clones of it learn anew from this corpus; "
                    "to score it as it is, give sklearn.frozen.FrozenEstimator(model)"
                )
        corpora = corpora_of(corpus, listener)
        training = None if train is None else corpus_of(train, "train", listener)
        try:
            runs = _engine.evaluate(corpora, training, listed, False, flag_texts(options), listener)
        except Error as error:
            raise error from cause_of(error, models)
        assert isinstance(runs, _engine.Runs)
        return checked(runs, listener, models)


def forecast(corpus: Any, classifiers: Any, *, train: Any = None, **options: Any) -> Result:
    """What `evaluate` would ask and spend, as with --dry-run. Nothing is sent."""
    listed = classifiers_of(classifiers)
    with Listener() as listener:
        corpora = corpora_of(corpus, listener)
        training = None if train is None else corpus_of(train, "train", listener)
        return Result(
            _engine.evaluate(corpora, training, listed, True, flag_texts(options), listener)
        )


def load(*runs: Any, quiet: bool = False, **options: Any) -> Evaluation:
    """Stored runs, as `assay score` shows them.

    Each is a run's folder, a folder of runs, a classifier's name in results/, a file or table of
    predictions, or a log of promptfoo or Inspect.
    """
    with Listener(quiet) as listener:
        found = _engine.score(runs_of(runs or ["results"]), flag_texts(options), listener)
        return checked(found, listener, {})


def score(
    y_true: Any,
    y_pred: Any = None,
    confidence: Any = None,
    groups: Any = None,
    *,
    probabilities: Any = None,
    classes: Any = None,
    sample_weight: Any = None,
    ids: Any = None,
    texts: Any = None,
    slices: Any = None,
    name: str | None = None,
    quiet: bool = False,
    **options: Any,
) -> Run:
    """The figures of predictions, with intervals.

    y_true, y_pred: labels, lists of labels, or matrices of 0 and 1. Alone, the first argument is
        a table or file of predictions.
    confidence: the chance that each prediction is right.
    groups: cases that share one count as one unit in the intervals.
    probabilities: as from predict_proba; `classes` names the columns.
    ids: by which runs are paired; without them, by position.
    slices: columns by name, to break the accuracy down by.
    options: the flags of `assay score`, such as kind="ordinal" or positive="spam".
    """
    arrays = [
        ("y_pred", "predicted", y_pred),
        ("confidence", "confidence", confidence),
        ("probabilities", "y_proba", probabilities),
        ("groups", "group", groups),
        ("sample_weight", "sample_weight", sample_weight),
        ("ids", "id", ids),
        ("texts", "text", texts),
    ]
    if is_a(slices, "polars", "DataFrame"):
        slices = slices.to_dict()
    if slices is not None and not hasattr(slices, "items") or hasattr(slices, "dtype"):
        slices = {getattr(slices, "name", None) or "slice": slices}
    arrays += [
        (f'slices["{key}"]', f"slices.{key}", v)
        for key, v in (() if slices is None else slices.items())
    ]
    given: Any
    if y_pred is None and probabilities is None:
        is_whole = is_path(y_true) or is_table(y_true) or isinstance(y_true, Scored)
        if not is_whole or any(values is not None for *_, values in arrays):
            raise Error("y_pred is missing", ["give it, or only a table or file of predictions"])
        [given] = [table_of(y_true, name, True)] if name and is_table(y_true) else runs_of([y_true])
    else:
        refuse_other_orders([("y_true", y_true), *((name, values) for name, _, values in arrays)])
        add_label_order(y_true, options)
        columns = Arrays(
            y_true, classes, has_predictions=y_pred is not None and probabilities is not None
        )
        for argument, column, values in arrays:
            columns.add(argument, column, values)
        if columns.positive is not None:
            options.setdefault("positive", columns.positive)
        given = columns.table(name or "predictions")
    with Listener(quiet) as listener:
        runs = checked(_engine.score([given], flag_texts(options), listener), listener, {}).runs
    if len(runs) > 1:
        raise Error(f"these are {len(runs)} runs", ["assay.load() takes the same, and gives all"])
    return runs[0]


def compare(*runs: Any, quiet: bool = False, **options: Any) -> Any:
    """Paired differences between runs, and whether they are more than chance: a `Comparison`.

    Of two, the first is the old one. Rivals on several corpora or draws give their table, as an
    `Evaluation`.
    """
    with Listener(quiet) as listener:
        found = _engine.compare(runs_of(runs), flag_texts(options), listener)
        return (
            checked(found, listener, {}) if isinstance(found, _engine.Runs) else Comparison(found)
        )


def gate(run: Any, baseline: Any = None, *, quiet: bool = False, **options: Any) -> Gate:
    """Passes or fails a run, or all of an evaluation's, as `assay gate` does.

    baseline: an earlier result, a stored run, or a folder of them.
    options: the flags, such as min={"accuracy": 0.9, "recall:fraud": 0.8} or max_drop=0.02.
    """
    if is_path(baseline):
        options["baseline"], baseline = os.fspath(baseline), None
    earlier = [] if baseline is None else runs_of([baseline])
    with Listener(quiet) as listener:
        return Gate(_engine.gate(runs_of([run]), earlier, flag_texts(options), listener))
