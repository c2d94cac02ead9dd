"""assay.score on arrays, against scikit-learn."""

import assay
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics

NAMES = np.array(["billing", "delivery", "login", "rückgabe"])


def labels(count=400, seed=0, kinds=4):
    random = np.random.default_rng(seed)
    gold = random.integers(kinds, size=count)
    return gold, np.where(random.random(count) < 0.7, gold, random.integers(kinds, size=count))


FORMS = {
    "int64": lambda codes: codes,
    "uint16": lambda codes: codes.astype("uint16"),
    "big-endian": lambda codes: codes.astype(">i4"),
    "floats": lambda codes: codes.astype(float),
    "strided": lambda codes: np.repeat(codes[::-1], 2)[::-2],
    "a column": lambda codes: codes[:, None],
    "texts": lambda codes: NAMES[codes],
    "objects": lambda codes: NAMES[codes].astype(object),
    "a list": lambda codes: NAMES[codes].tolist(),
    "a generator": lambda codes: (int(code) for code in codes),
    "a Series": lambda codes: pd.Series(NAMES[codes], index=range(len(codes), 0, -1)),
    "categories": lambda codes: pd.Series(NAMES[codes], dtype="category"),
    "nullable": lambda codes: pd.Series(codes, dtype="Int64"),
    "Polars": lambda codes: pl.Series(NAMES[codes]),
    "Arrow": lambda codes: pa.array(NAMES[codes]),
}


@pytest.mark.parametrize("form", FORMS)
def test_figures_equal_scikit_learns(form):
    gold, said = labels()
    run = assay.score(FORMS[form](gold), FORMS[form](said))
    assert run.accuracy.value == pytest.approx(metrics.accuracy_score(gold, said))
    assert run.macro_f1.value == pytest.approx(metrics.f1_score(gold, said, average="macro"))
    assert run.mcc.value == pytest.approx(metrics.matthews_corrcoef(gold, said))
    assert run.kappa.value == pytest.approx(metrics.cohen_kappa_score(gold, said))
    assert run.macro_f1.low < run.macro_f1.value < run.macro_f1.high
    assert [row[:4] for row in run.confusion.counts[:4]] == metrics.confusion_matrix(
        gold, said
    ).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_arrays_of_numbers_which_are_counted_first_give_what_lists_give(seed):
    gold, said = labels(300, seed, kinds=2 + seed % 4)
    if seed % 3 == 1:
        said = np.where(np.arange(300) % 50 == 7, np.nan, said)
    if seed == 8:
        gold, said = gold == 1, said.astype("int8")
    options = [{}, {"kind": "ordinal"}, {"label_map": {0: 1}}, {"abstain": 1}][seed % 4]
    ours = assay.score(gold, said, **options)
    theirs = assay.score(gold.tolist(), said.tolist(), **options)
    assert ours == theirs
    assert ours.to_pandas("cases").equals(theirs.to_pandas("cases"))
    assert assay.compare(ours, theirs, quiet=True).broken_count == 0


def test_probabilities_give_the_log_loss_and_the_prediction():
    gold, _ = labels()
    chances = np.random.default_rng(1).dirichlet([1] * 4, len(gold))
    for run in (
        assay.score(NAMES[gold], probabilities=chances, classes=NAMES),
        assay.score(NAMES[gold], probabilities=pd.DataFrame(chances, columns=NAMES)),
        assay.score(gold, chances),
    ):
        assert run.calibration.log_loss == pytest.approx(metrics.log_loss(gold, chances))
        assert run.accuracy.value == pytest.approx(np.mean(chances.argmax(1) == gold))


def test_matrices_of_marks_are_sets_of_labels():
    random = np.random.default_rng(0)
    gold = random.random((200, 4)) < 0.4
    said = (gold ^ (random.random((200, 4)) < 0.15)).astype(int)
    run = assay.score(gold.astype(int), said, classes=NAMES)
    assert run.micro_f1.value == pytest.approx(metrics.f1_score(gold, said, average="micro"))
    listed = [NAMES[row].tolist() for row in gold]
    assert assay.score(listed, said, classes=NAMES).micro_f1 == run.micro_f1
    assert run.hamming_loss.value == pytest.approx(metrics.hamming_loss(gold, said))
    assert run.per_class["login"].recall.value == pytest.approx(
        metrics.recall_score(gold[:, 2], said[:, 2])
    )


@pytest.mark.parametrize("spelled", [NAMES, np.arange(1, 5), np.arange(12).astype(str)])
def test_columns_with_no_names_are_not_guessed(spelled):
    gold = np.tile(spelled, 10)
    classes = np.unique(gold)
    chances = (gold[:, None] == classes) * 0.5 + 0.5 / len(classes)
    with pytest.raises(assay.Error, match="classes=model.classes_"):
        assay.score(gold, probabilities=chances)
    assert assay.score(gold, probabilities=chances, classes=classes).accuracy.value == 1
    assert assay.score(gold, probabilities=np.log(chances), classes=classes).accuracy.value == 1


def test_probabilities_under_the_wrong_names_are_refused_but_a_threshold_is_not():
    gold, _ = labels()
    chances = np.random.default_rng(1).dirichlet([1] * 4, len(gold))
    with pytest.raises(assay.Error, match='"rückgabe" has the highest probability, "billing" is'):
        assay.score(
            NAMES[gold], NAMES[chances.argmax(1)], probabilities=chances, classes=NAMES[::-1]
        )
    said = np.where(chances[:, 3] > 0.05, 3, chances.argmax(1))
    run = assay.score(gold, said, probabilities=chances)
    assert run.calibration.log_loss == pytest.approx(metrics.log_loss(gold, chances))


def test_a_lone_probability_is_of_the_second_class():
    gold, chances = ["ham", "spam"] * 20, [0.2, 0.9] * 20
    assert assay.score(gold, probabilities=chances, classes=["ham", "spam"]).accuracy.value == 1


def test_series_in_another_order_are_refused():
    gold = pd.Series(labels()[0])
    shuffled = gold.sample(frac=1, random_state=0)
    with pytest.raises(assay.Error, match="y_true and y_pred have the same index in another order"):
        assay.score(gold, shuffled)
    with pytest.raises(assay.Error, match="text and label have the same index"):
        assay.evaluate({"text": gold.astype(str), "label": shuffled})


def test_whole_numbers_come_back_as_they_went_in():
    gold, said = labels()
    run = assay.score(gold, said)
    assert run.per_class[1].support == (gold == 1).sum()
    assert run.to_pandas("cases")["predicted"].tolist() == said.tolist()
    assert run.to_pandas("labels")["label"].tolist() == [0, 1, 2, 3]


def test_ordered_categories_give_the_scale():
    gold = pd.Series(pd.Categorical(["cold", "warm", "hot"], ["cold", "warm", "hot"], ordered=True))
    assert assay.score(gold, ["hot", "warm", "hot"], kind="ordinal").mae.value == pytest.approx(
        2 / 3
    )


def test_a_result_does_not_change_with_its_arrays():
    gold, said = labels()
    run = assay.score(gold, said)
    right = int((gold == said).sum())
    said[:] = 0
    cases = run.to_pandas("cases")
    assert (cases["label"] == cases["predicted"]).sum() == right


def test_a_missing_prediction_is_wrong():
    with pytest.warns(assay.AssayWarning, match="1 row with an empty prediction"):
        assert assay.score(["a", "b", "a", "b"], ["a", None, "a", "b"]).accuracy.value == 0.75


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([0, 1, 1], [0, 1]), "y_true has 3 values, and y_pred has 2"),
        (([0, 1], [0, 1], [0.5]), "y_true has 2 values, and confidence has 1"),
        ((["a", None, "b"], ["a", "a", "b"]), "predictions:2: .*label"),
        ((np.array([0.0, 1.0] * 50 + [np.nan]), np.zeros(101)), "predictions:101: .*label"),
        (([], []), "no (rows|predictions)"),
        (([0, 1],), "y_pred is missing"),
        (("ab", "ab"), "y_true is of the type str"),
        (([object(), object()], [0, 1]), "cannot be read"),
        ((np.zeros((2, 2, 2)), [0, 1]), "."),
        (([0, 1], [0, 1], [0.5, -3]), "confidence"),
        ((["a", "b"], [0, 1]), "gold label"),
    ],
)
def test_bad_arrays_are_refused(arguments, words):
    with pytest.raises(assay.Error, match=words):
        assay.score(*arguments)
