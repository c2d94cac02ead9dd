"""Functions, estimators and coroutines as classifiers."""

import asyncio
import threading

import assay
import numpy as np
import pytest
from conftest import WORDS, by_words, tickets
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

CASES = tickets()
RIGHT = sum(by_words(case["text"]) == case["label"] for case in CASES) / len(CASES)
FAULTY = next(case for case in CASES if by_words(case["text"]) == case["label"])


def chances(text):
    return {label: 0.8 if label == by_words(text) else 0.1 for label in WORDS}


async def later(text):
    await asyncio.sleep(0)
    return by_words(text)


async def all_later(texts):
    return [await later(text) for text in texts]


@pytest.mark.parametrize(
    ("function", "confidence"),
    [
        (by_words, None),
        (lambda text: np.str_(by_words(text).upper()), None),
        (lambda text: (by_words(text), np.float32(0.5)), 0.5),
        (lambda text: {"label": by_words(text), "confidence": 0.7}, 0.7),
        (lambda text: [{"label": by_words(text), "score": 0.6}], 0.6),
        (chances, 0.8),
        (assay.batch(lambda texts: np.array([by_words(text) for text in texts]), size=7), None),
        (assay.batch(lambda texts: map(chances, texts)), 0.8),
        (later, None),
        (lambda text: later(text), None),
        (assay.batch(all_later), None),
    ],
)
def test_every_form_of_answer_is_read(function, confidence):
    result = assay.evaluate(CASES, function)
    assert (result.accuracy.value, result.errors) == (pytest.approx(RIGHT), 0)
    stated = result.to_pandas("cases")["confidence"]
    assert stated.isna().all() if confidence is None else np.allclose(stated, confidence)


def picky(text):
    if text == FAULTY["text"]:
        raise KeyError("no such ticket")
    return by_words(text)


async def picky_later(text):
    return picky(text)


@pytest.mark.parametrize(
    "function", [picky, picky_later, assay.batch(lambda texts: [picky(text) for text in texts])]
)
def test_an_exception_costs_its_case_and_keeps_its_traceback(function):
    with pytest.warns(assay.AssayWarning, match="no answer for 1 of 90 cases"):
        result = assay.evaluate(CASES, function, out="kept")
    assert result.accuracy.value == pytest.approx(RIGHT - 1 / 90)
    for [failure] in (result.failures, assay.load("kept", quiet=True).failures):
        assert (failure.id, failure.message) == (FAULTY["id"], "KeyError: 'no such ticket'")
        assert 'raise KeyError("no such ticket")' in failure.traceback


def test_a_function_that_always_raises_is_no_score_and_spares_the_others():
    with pytest.raises(assay.Error, match="ZeroDivisionError") as caught:
        assay.evaluate(CASES, {"broken": lambda text: 1 / 0, "sound": by_words})
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert caught.value.result["sound"].accuracy.value == pytest.approx(RIGHT)


def test_a_key_in_an_exception_is_not_stored(monkeypatch, folder):
    key = "sk-ant-api03-" + "Zq7" * 20

    def leaky(text):
        if text == FAULTY["text"]:
            raise RuntimeError(f"refused {key}")
        return "login"

    assay.evaluate(CASES, leaky, out="kept", quiet=True)
    stored = "".join(file.read_text() for file in folder.glob("kept/**/*.json*"))
    assert "RuntimeError" in stored and key not in stored


def cycle():
    inner = []
    inner.append(inner)
    return inner


@pytest.mark.parametrize(
    "rubbish",
    [
        None,
        "no such label",
        b"\xff",
        "\ud800",
        object(),
        float("nan"),
        10**5000,
        cycle(),
        {},
        [0.2, 0.3, 0.5],
        ("login", 7.5),
        {"login": float("inf")},
        np.zeros((3, 3)),
        print,
    ],
    ids=lambda rubbish: type(rubbish).__name__,
)
def test_rubbish_is_no_score(rubbish):
    with pytest.raises(assay.Error, match="lambda"):
        assay.evaluate(CASES, lambda text: rubbish)


@pytest.mark.parametrize(
    ("classifier", "words"),
    [
        (assay.batch(lambda texts: texts[1:], size=10), "9 answers for 10 texts"),
        (assay.batch(lambda texts: "login"), "returned a str"),
        (LogisticRegression, "is a class"),
        (LogisticRegression(), "(?s)fit raised.*TfidfVectorizer"),
        (3, "cannot be of the type int"),
        ("kn", "knn"),
    ],
)
def test_what_cannot_classify_is_refused(classifier, words):
    with pytest.raises(assay.Error, match=words):
        assay.evaluate(CASES, classifier)


def test_coroutines_overlap_up_to_jobs_also_inside_a_running_loop():
    flying = most = 0

    async def slow(text):
        nonlocal flying, most
        flying += 1
        most = max(most, flying)
        await asyncio.sleep(0.02)
        flying -= 1
        return by_words(text)

    async def cell():
        return assay.evaluate(CASES, slow, jobs=3)

    assert asyncio.run(cell()).accuracy.value == pytest.approx(RIGHT)
    assert most == 3


def test_a_coroutine_that_hangs_costs_its_case():
    async def hanging(text):
        await asyncio.sleep(3600 if text == FAULTY["text"] else 0)
        return by_words(text)

    [failure] = assay.evaluate(CASES, hanging, timeout=1, quiet=True).failures
    assert (failure.id, failure.kind) == (FAULTY["id"], "timeout")


def test_a_function_runs_on_the_callers_thread_and_may_call_assay():
    def nested(text):
        assert threading.current_thread() is threading.main_thread()
        assert assay.score([0, 1], [0, 1]).accuracy.value == 1
        return by_words(text)

    assert assay.evaluate(CASES[:9], nested, quiet=True).errors == 0


def test_several_texts_are_kept_apart():
    cases = [
        {"premise": c["text"], "hypothesis": c["label"] + "?", "label": c["label"]} for c in CASES
    ]
    result = assay.evaluate(cases, lambda text: text.texts["hypothesis"][:-1])
    assert result.accuracy.value == 1


def test_an_estimator_is_cloned_and_never_learns_what_it_is_asked():
    learnt = []

    class Spy:
        def fit(self, texts, labels):
            assert not hasattr(self, "texts")
            self.texts = set(texts)
            learnt.append(len(texts))

        def predict(self, texts):
            assert self.texts.isdisjoint(texts)
            return [by_words(text) for text in texts]

    spy = Spy()
    assert assay.evaluate(CASES, spy, folds=3).accuracy.value == pytest.approx(RIGHT)
    assert learnt == [60, 60, 60] and not hasattr(spy, "texts")


@pytest.mark.parametrize("spell", [str, list(WORDS).index, "login".__eq__])
def test_a_pipeline_gives_scikit_learns_own_figures(spell):
    texts, gold = [case["text"] for case in CASES], [spell(case["label"]) for case in CASES]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(class_weight={gold[0]: 2}))
    test, train = (
        {"text": texts[part], "label": gold[part]} for part in (slice(30), slice(30, 90))
    )
    result = assay.evaluate(test, model, train=train)
    assert not hasattr(model[-1], "classes_")
    model.fit(train["text"], train["label"])
    assert result.accuracy.value == pytest.approx(model.score(test["text"], test["label"]))
    loss = metrics.log_loss(test["label"], model.predict_proba(test["text"]))
    assert result.calibration.log_loss == pytest.approx(loss, abs=1e-4)


def test_a_fitted_estimator_learns_anew_unless_it_is_frozen():
    texts, gold = [case["text"] for case in CASES], [case["label"] for case in CASES]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=100)).fit(texts, gold)
    with pytest.warns(assay.AssayWarning, match="FrozenEstimator"):
        assert assay.evaluate(CASES, model).accuracy.value < 0.95
    assert (
        assay.evaluate(CASES, FrozenEstimator(model)).accuracy.value
        == model.score(texts, gold)
        == 1
    )


def test_nan_is_a_failure_and_none_an_abstention():
    for answer, errors in ((np.nan, 1), (None, 0)):
        function = dict.fromkeys((case["text"] for case in CASES), "login") | {
            FAULTY["text"]: answer
        }
        assert assay.evaluate(CASES, function.get).errors == errors


def test_an_estimator_needs_no_probabilities():
    result = assay.evaluate(CASES, make_pipeline(TfidfVectorizer(), LinearSVC()))
    assert result.classifier == "LinearSVC"
    assert result.accuracy.value > 0.7 and result.calibration.ece is None


def test_sets_of_labels():
    cases = [
        {
            "text": f"{a['text']} {b['text']}",
            "label": sorted({by_words(a["text"]), by_words(b["text"])}),
        }
        for a, b in zip(CASES, tickets(seed=1)[::-1], strict=True)
    ]
    model = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(LogisticRegression(C=100)))

    def exact(text):
        return {label for label, words in WORDS.items() if set(words.split()) & set(text.split())}

    result = assay.evaluate(cases, [exact, model])
    assert result["exact"].micro_f1.value == 1
    assert result["OneVsRestClassifier"].micro_f1.value > 0.9
