"""A corpus gives the same result in whatever holds it."""

import assay
import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import PROJECT, WORDS, by_words, tickets, write_lines

FORMS = {
    "a path": lambda cases: write_lines("cases.jsonl", cases),
    "pandas": pd.DataFrame,
    "pandas, with an index": lambda cases: pd.DataFrame(cases).set_index("id"),
    "pandas, shuffled": lambda cases: pd.DataFrame(cases).sample(frac=1, random_state=0),
    "pandas, categories": lambda cases: pd.DataFrame(cases).astype({"label": "category"}),
    "Polars": pl.DataFrame,
    "Polars, categories": lambda cases: pl.DataFrame(cases).cast({"label": pl.Categorical}),
    "Arrow": pa.Table.from_pylist,
    "Arrow, a stream": lambda cases: pa.Table.from_pylist(cases).to_reader(7),
    "Dataset": datasets.Dataset.from_list,
    "Dataset, with classes": lambda cases: datasets.Dataset.from_list(cases).class_encode_column(
        "label"
    ),
    "Dataset, chosen rows": lambda cases: datasets.Dataset.from_list(2 * cases).select(
        [*range(89, -1, -1)]
    ),
    "columns": lambda cases: {key: np.array([case[key] for case in cases]) for key in cases[0]},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_alike(form):
    expected = assay.evaluate(tickets(), "knn:lexical")
    result = assay.evaluate(FORMS[form](tickets()), "knn:lexical")
    assert result.n == 90
    assert set(result.per_class) == set(WORDS)
    assert result.confusion == expected.confusion


@pytest.mark.parametrize("holder", [datasets.DatasetDict, dict])
def test_splits_are_kept(holder):
    parts = {"train": tickets()[:60], "test": tickets()[60:]}
    splits = holder({name: datasets.Dataset.from_list(rows) for name, rows in parts.items()})
    result = assay.evaluate(splits, "knn:lexical")
    assert result.n == 30
    assert (
        result.confusion
        == assay.evaluate(parts["test"], "knn:lexical", train=parts["train"]).confusion
    )


def test_parquet_is_read_beside_pyarrow():
    assert assay.evaluate(PROJECT / "tests/inputs/arrow/shards", "majority").accuracy.value == 0.75


def test_cases_come_back_in_the_frames_order():
    frame = pd.DataFrame(tickets()).drop(columns="id")
    cases = assay.evaluate(frame, "knn:lexical").to_pandas("cases")
    assert cases["text"].tolist() == frame["text"].tolist()


def test_a_missing_label_is_refused_with_its_row_and_the_mend():
    frame = pd.DataFrame(tickets())
    frame.loc[4, "label"] = None
    with pytest.raises(assay.Error, match=r"(?s)cases:5: .*skip_unlabelled="):
        assay.evaluate(frame, by_words)
    assert assay.evaluate(frame, by_words, skip_unlabelled=True, quiet=True).n == 89


@pytest.mark.parametrize(
    ("corpus", "words"),
    [
        (5, "cannot be of the type int"),
        (None, "cannot be of the type NoneType"),
        ([], "no cases"),
        (pd.DataFrame(), "no cases"),
        (["one text", "another"], "one text"),
        ({"text": ["a", "b"], "label": ["x"]}, '"text" has 2 values, and "label" has 1'),
        ([{"text": "a", "label": "x"}, 3], "cases:2: the row is of the type int"),
        ([{"text": "\ud800", "label": "x"}], 'cases:1: "text" cannot be read'),
        (pd.DataFrame({"text": ["a", "b"]}), "label"),
    ],
)
def test_what_is_no_corpus_is_refused(corpus, words):
    with pytest.raises(assay.Error, match=words):
        assay.evaluate(corpus, "majority")


def test_a_mistyped_option_is_refused():
    with pytest.raises(assay.Error, match=r'(?s)unknown option "fold".*folds'):
        assay.evaluate(tickets(), "majority", fold=3)
