"""Python and the program give the same JSON for the same input and seed."""

import random
import re
from pathlib import Path

import assay
import pytest
from conftest import WORDS, leaves, program, program_json, tickets, write_lines

# Times, and where the cases and the runs lie.
OF_THE_MOMENT = re.compile(r"/(path|record|time|seconds)$")


def with_each(**columns):
    chance = random.Random(1)
    return [
        case | {name: make(case, chance) for name, make in columns.items()} for case in tickets()
    ]


def some_label(case, chance):
    return case["label"] if chance.random() < 0.8 else chance.choice(list(WORDS))


TASKS = {
    "single": (tickets(), {}),
    "binary": (with_each(label=lambda case, _: int(case["label"] == "login")), {}),
    "multi": (
        with_each(label=lambda case, _: [case["label"]] + ["late"] * ("late" in case["text"])),
        {},
    ),
    "ordinal": (tickets(), {"label_order": "login,billing,delivery"}),
    "weighted": (with_each(sample_weight=lambda _, chance: chance.choice([0.5, 1, 3])), {}),
    "grouped": (
        with_each(
            group=lambda _, chance: f"g{chance.randrange(30)}",
            channel=lambda _, chance: chance.choice(["mail", "chat"]),
        ),
        {},
    ),
    "split": (with_each(split=lambda _, chance: chance.choice(["train", "train", "test"])), {}),
    "pairs": (
        with_each(subject=lambda case, _: case["text"].split()[1]),
        {"text_column": ["subject", "text"]},
    ),
    "annotators": (with_each(annotator_1=some_label, annotator_2=some_label), {}),
    "out of scope": (tickets(), {"abstain": "login", "min_confidence": 0.6}),
    "few-shot": (tickets(), {"per_label": "2,all", "draws": 2}),
}


def flags_of(options):
    return [
        f"--{key.replace('_', '-')}={value}"
        for key, values in options.items()
        for value in (values if isinstance(values, list) else [values])
    ]


def assert_same(ours, theirs):
    ours, theirs = (
        {place: leaf for place, leaf in leaves(each).items() if not OF_THE_MOMENT.search(place)}
        for each in (ours.to_dict(), theirs)
    )
    assert ours == theirs


@pytest.mark.parametrize("task", TASKS)
def test_evaluate_compare_gate_and_load(task):
    cases, options = TASKS[task]
    options = options | {"seed": 7}
    file = write_lines("tickets.jsonl", cases)
    theirs = program_json("eval", file, "-c", "knn:lexical", "-c", "majority", *flags_of(options))
    assert theirs["runs"][0]["accuracy"]["value"] > 0.3

    assert_same(assay.evaluate(file, ["knn:lexical", "majority"], **options), theirs)
    ours = assay.evaluate({"tickets": cases}, ["knn:lexical", "majority"], **options)
    assert_same(ours, theirs)

    paths = [run["path"] for run in theirs["runs"]]
    assert assay.load(*paths).to_dict() == program_json("score", *paths)
    new, old = paths[0], paths[-1]
    if task != "few-shot":
        assert_same(assay.compare(ours.runs[1], ours.runs[0]), program_json("compare", old, new))
    assert_same(
        assay.gate(ours.runs[0], min={"accuracy": 0.99}),
        program_json("gate", new, "--min", "accuracy=0.99", status=1),
    )


def test_a_suite():
    corpora = {"first": tickets(seed=1), "second": tickets(60, seed=2)}
    files = [write_lines(f"{name}.jsonl", cases) for name, cases in corpora.items()]
    theirs = program_json("eval", *files, "-c", "knn:lexical", "-c", "majority")
    assert len(theirs["suite"]["cells"]) == 4
    assert_same(assay.evaluate(files, ["knn:lexical", "majority"]), theirs)
    assert_same(assay.evaluate(corpora, ["knn:lexical", "majority"]), theirs)


@pytest.mark.parametrize("task", ["single", "multi", "ordinal", "weighted"])
def test_score(task):
    cases, options = TASKS[task]
    chance = random.Random(2)
    rows = [
        {
            "label": case["label"],
            "predicted": (case if chance.random() < 0.7 else chance.choice(cases))["label"],
            "confidence": chance.random(),
            "group": f"g{chance.randrange(40)}",
            "sample_weight": case.get("sample_weight", 1),
        }
        for case in cases
    ]
    [theirs] = program_json("score", write_lines("predictions.jsonl", rows), *flags_of(options))[
        "runs"
    ]
    gold, said, confidence, groups, weights = zip(*(row.values() for row in rows), strict=True)
    ours = assay.score(gold, said, confidence, groups, sample_weight=weights, **options)
    assert_same(ours, theirs)
    assert_same(assay.score(rows, **options), theirs)


def test_an_error_has_the_programs_words():
    file = write_lines("cases.jsonl", tickets())
    said = program("eval", file, "--label-column=lable", status=2).stderr
    with pytest.raises(assay.Error) as caught:
        assay.evaluate(file, label_column="lable")
    assert said == "\n  ".join(["error: " + caught.value.message, *caught.value.hints]) + "\n"


def test_runs_are_stored_only_when_asked_and_the_program_opens_them():
    result = assay.evaluate(tickets(), ["knn:lexical", lambda text: "login"])
    assert [path.name for path in Path().iterdir() if path.name != ".cache"] == []
    stored = program_json("score", *result.save("kept"))
    assert_same(result, stored)
    assay.evaluate(tickets(), "knn:lexical", out="asked")
    [run] = program_json("score", "asked")["runs"]
    assert run["accuracy"] == result.runs[0].accuracy.to_dict()
