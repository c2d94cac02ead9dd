"""What the calls return."""

import pickle
import subprocess
import sys
from pathlib import Path

import assay
import numpy as np
import pytest
from conftest import by_words, program, tickets


@pytest.fixture
def result():
    return assay.evaluate(tickets(), {"lazy": lambda text: "login", "words": by_words})


def test_frames(result):
    board = result.to_pandas()
    assert board["classifier"].tolist() == ["words", "lazy"]
    assert board["accuracy_low"][0] == result["words"].accuracy.low
    assert board["accuracy"][1] == pytest.approx(1 / 3)
    labels = result.to_pandas("labels").set_index(["classifier", "label"])
    assert labels.loc[("lazy", "login"), ["recall", "support"]].tolist() == [1, 30]
    cases = result.to_pandas("cases")
    right = (cases["label"] == cases["predicted"]).groupby(cases["classifier"]).mean()
    assert right["words"] == pytest.approx(result["words"].accuracy.value)


def test_a_repr_is_short(result):
    assert repr(result["lazy"]) == "<Run lazy: accuracy 0.333 [0.245, 0.436], 90 cases>"  # Wilson's
    assert len(repr(result).splitlines()) == 2
    assert repr(assay.compare(result)).startswith("<Comparison lazy to words: better, accuracy +0.")


def test_figures_survive_pickling(result):
    copy = pickle.loads(pickle.dumps(result))
    assert copy["words"].macro_f1 == result["words"].macro_f1
    assert copy.to_pandas("labels").equals(result.to_pandas("labels"))


def test_a_gate_fails_a_test_in_its_own_words(result):
    assay.gate(result["words"], baseline=result["lazy"]).assert_passed()
    gate = assay.gate(result["lazy"], baseline=result["words"])
    with pytest.raises(AssertionError) as caught:
        gate.assert_passed()
    assert not gate
    new, old = result.save()
    said = " ".join(program("gate", new, "--baseline", old, status=1).stdout.split())
    assert gate.reasons and all(reason in str(caught.value) for reason in gate.reasons)
    assert gate.runs[0].checks[0].finding in said


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_rows_that_are_numbered_anew_do_not_sink_the_baseline(share):
    random = np.random.default_rng(0)

    def run(accuracy):
        gold = random.random(400) < share
        return assay.score(gold, gold ^ (random.random(400) > accuracy), ids=range(400))

    old, new = run(0.95), run(0.8)
    assert not assay.gate(new, baseline=old)
    comparison = assay.compare(old, new)
    assert comparison.gold_changes_left_out and comparison.verdict == "worse"


def test_a_few_confidences_do_not_pass_a_bound_on_calibration():
    gold, said = [0, 1] * 200, [0, 1] * 100 + [1, 0] * 100
    run = assay.score(gold, said, confidence=[0.99] * 20 + [None] * 380)
    with pytest.raises(assay.Error, match="nine answers in ten"):
        assay.gate(run, max={"ece": 0.05})


def test_a_gate_with_nothing_to_check_is_refused(result):
    with pytest.raises(assay.Error, match="baseline="):
        assay.gate(result["lazy"])


def test_arrays_are_saved_as_predictions():
    run = assay.score(["a", "b", "b", "a"], ["a", "b", "a", "a"], name="mine")
    assert assay.load(run.save()).confusion == run.confusion


def test_a_users_type_checker_knows_the_results():
    Path("job.py").write_text(
        "import assay\n"
        "low: float = assay.score([0], [0]).macro_f1.low\n"
        "name: int = assay.evaluate('cases.csv', ['knn']).runs[0].classifier\n"
    )
    done = subprocess.run([sys.executable, "-m", "mypy", "job.py"], capture_output=True, text=True)
    assert "job.py:3: error: Incompatible types" in done.stdout
    assert "Found 1 error" in done.stdout


def test_importing_loads_no_other_package():
    code = "import sys, assay; print({'numpy', 'pandas', 'pyarrow', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_wheel_puts_the_program_on_the_path():
    installed = Path(sys.executable).with_name("assay")
    shown = subprocess.check_output([installed, "eval", "-c", "majority", "--json"], text=True)
    assert f'"n": {assay.evaluate(classifiers="majority").n}' in shown
    assert subprocess.run([installed, "eval", "absent.csv"], capture_output=True).returncode == 2
