"""Figures of sets, scales, weights and scope: python3 figures_test.py [CLASS]"""

import csv
import random
import unittest
import warnings

import numpy as np
from kinds import DATA, KindTest
from scipy import stats
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer


def weights_for(seed, count):
    """None, or weights of which a few are 0."""
    chance = random.Random(seed)
    return (
        [
            chance.choice([0, 1, 1, 1]) * chance.lognormvariate(0, 1) if at else 1
            for at in range(count)
        ]
        if seed % 2
        else None
    )


class Figures(KindTest):
    def rows(self, name, gold, answers, weights=None, **columns):
        columns |= {"label": gold, "predicted": answers} | (
            {"sample_weight": weights} if weights else {}
        )
        return self.lines(
            name,
            [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        )

    def assert_figures(self, run, **wanted):
        for name, value in wanted.items():
            self.assertAlmostEqual(run[name]["value"], value, 9, name)
            self.assertTrue(run[name]["low"] <= run[name]["value"] <= run[name]["high"], name)


class Sklearn(Figures):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def test_sets(self):
        for seed in range(20):
            chance = random.Random(seed)
            count, names = (
                chance.choice([12, 60, 400]),
                [f"t{n}" for n in range(chance.randint(3, 12))],
            )
            gold = [
                [n for at, n in enumerate(names) if chance.random() < 0.5 / (at + 1)]
                for _ in range(count)
            ]
            gold[0] = names[:2]
            answers = [
                [n for n in names if chance.random() < (0.7 if n in row else 0.05)] for row in gold
            ]
            chances = [{n: chance.random() for n in names} for _ in gold]
            w = weights_for(seed, count)
            run = self.run_of(
                "score", self.rows("p.jsonl", gold, answers, w, probabilities=chances)
            )
            binarizer = MultiLabelBinarizer().fit(gold + answers)
            y, p = binarizer.transform(gold), binarizer.transform(answers)
            self.assert_figures(
                run,
                accuracy=metrics.accuracy_score(y, p, sample_weight=w),
                hamming_loss=metrics.hamming_loss(y, p, sample_weight=w),
                **{
                    f"{a}_f1": metrics.f1_score(y, p, average=a, sample_weight=w)
                    for a in ("micro", "macro", "weighted", "samples")
                },
            )
            by_label = metrics.precision_recall_fscore_support(y, p, sample_weight=w)
            counts = metrics.multilabel_confusion_matrix(y, p)
            for at, name in enumerate(binarizer.classes_):
                own = run["per_class"][name]
                self.assert_figures(
                    own, precision=by_label[0][at], recall=by_label[1][at], f1=by_label[2][at]
                )
                self.assertEqual(
                    [own["false_positives"], own["missed"], own["found"]], list(counts[at].flat[1:])
                )
                brier = metrics.brier_score_loss(
                    y[:, at], [c[name] for c in chances], sample_weight=w, pos_label=1
                )
                self.assertAlmostEqual(own["calibration"]["brier"], brier, 9)

    def test_scales(self):
        for seed in range(20):
            chance = random.Random(seed)
            steps = sorted(chance.sample(range(-2, 12), chance.randint(3, 6)))
            gold = steps + chance.choices(steps, k=chance.choice([10, 200]))
            answers = [g if chance.random() < 0.5 else chance.choice([*steps, 13]) for g in gold]
            w = weights_for(seed, len(gold))
            run = self.run_of(
                "score",
                self.rows("p.jsonl", gold, answers, w),
                "--kind",
                "ordinal",
                "--label-map=-1=-1",
            )
            self.assert_figures(
                run,
                mae=metrics.mean_absolute_error(gold, answers, sample_weight=w),
                quadratic_kappa=metrics.cohen_kappa_score(
                    gold, answers, weights="quadratic", sample_weight=w
                ),
            )
            self.assertEqual(
                run["confusion"]["labels"], [str(n) for n in sorted({*gold, *answers})]
            )

    def test_a_stated_order_has_steps_that_no_case_has(self):
        order = ["never", "seldom", "often", "always"]
        gold, answers = ["never", "often", "always", "always"], ["often", "often", "Never", None]
        run = self.run_of(
            "score", self.rows("p.jsonl", gold, answers), "--label-order", ",".join(order)
        )
        farthest = ["often", "often", "never", "never"]
        self.assert_figures(
            run,
            mae=2,
            quadratic_kappa=metrics.cohen_kappa_score(
                gold, farthest, labels=order, weights="quadratic"
            ),
        )
        self.assertIn("--label-order", self.refusal("score", "p.jsonl", "--kind", "ordinal"))

    def test_weights_and_scope(self):
        for seed in range(1, 20, 2):
            chance = random.Random(seed)
            gold = chance.choices("abco", k=150)
            answers = [g if chance.random() < 0.6 else chance.choice("abc") for g in gold]
            sure = [round(chance.random(), 2) for _ in gold]
            w = weights_for(seed, len(gold))
            run = self.run_of(
                "score", self.rows("p.jsonl", gold, answers, w, confidence=sure), "--abstain", "o"
            )
            right, inside = np.equal(gold, answers), np.not_equal(gold, "o")
            self.assert_figures(
                run,
                accuracy=metrics.accuracy_score(gold, answers, sample_weight=w),
                macro_f1=metrics.f1_score(gold, answers, average="macro", sample_weight=w),
                balanced_accuracy=metrics.balanced_accuracy_score(gold, answers, sample_weight=w),
                mcc=metrics.matthews_corrcoef(gold, answers, sample_weight=w),
                kappa=metrics.cohen_kappa_score(gold, answers, sample_weight=w),
                in_scope_accuracy=np.average(right, weights=w * inside),
                out_of_scope_recall=np.average(right, weights=w * ~inside),
            )
            in_scope = np.where(np.equal(answers, "o"), 1 - np.array(sure), sure)
            for name, value in {
                "brier": metrics.brier_score_loss(right, sure, sample_weight=w),
                "auroc": metrics.roc_auc_score(right, sure, sample_weight=w),
                "out_of_scope_auroc": metrics.roc_auc_score(inside, in_scope, sample_weight=w),
            }.items():
                self.assertAlmostEqual(run["calibration"][name], value, 9, name)
            self.assertAlmostEqual(run["effective_size"], sum(w) ** 2 / np.square(w).sum(), 9)

    def test_equal_weights_are_none_and_unequal_ones_widen(self):
        gold, answers = list("ab" * 50), list("ab" * 40 + "ba" * 10)
        plain = self.run_of("score", self.rows("p.jsonl", gold, answers))
        self.assertEqual(
            self.run_of("score", self.rows("p.jsonl", gold, answers, [7] * 100)), plain
        )
        self.rows("p.jsonl", gold, answers, [1, 1, 1, 1, 20] * 20)
        self.assertEqual(self.run_of("score", "p.jsonl", "--unweighted"), plain)
        self.assertLess(
            self.run_of("score", "p.jsonl")["accuracy"]["low"], plain["accuracy"]["low"] - 0.05
        )
        self.assertIn(
            "p.jsonl:2", self.refusal("score", self.rows("p.jsonl", gold, answers, [1, None] * 50))
        )

    @unittest.skipUnless(DATA.is_dir(), "../shared/data is absent")
    def test_hint3s_published_scope_figures(self):
        floor = ["--min-confidence", 0.5, "--abstain", "NO_NODES_DETECTED"]
        for file in (DATA / "hint3/predictions").iterdir():
            with open(DATA / "hint3/published" / file.name) as published:
                (row,) = (r for r in csv.DictReader(published) if float(r["Threshold"]) == 0.5)
            run = self.run_of("score", file, *floor)
            self.assert_figures(
                run,
                in_scope_accuracy=float(row["Inscope Accuracy"]),
                out_of_scope_recall=float(row["OOS Recall"]),
            )


class Judging(Figures):
    def test_the_gate_sees_errors_grow_at_the_same_accuracy(self):
        gold = [5, 4, 1] * 20
        self.rows("old.jsonl", gold, [4, 4, 1] * 12 + gold[36:])
        self.rows("new.jsonl", gold, [2, 4, 1] * 12 + gold[36:])
        result = self.json(
            "gate", "new.jsonl", "--baseline", "old.jsonl", "--kind", "ordinal", status=1
        )
        self.assertIn("MAE rose by 0.400", result["reasons"][0])
        (pair,) = self.json("compare", "new.jsonl", "old.jsonl", "--kind", "ordinal")["pairs"]
        self.assertEqual((pair["verdict"], pair["accuracy"]["value"]), ("better", 0))
        self.assertAlmostEqual(pair["p_value"], 2 / 2**12)

    def test_and_sets_that_were_wrong_before_get_worse(self):
        gold = [["a", "b", "c"], ["d"]] * 20
        self.rows("old.jsonl", gold, [["a", "b"], ["d"]] * 20)
        self.rows("new.jsonl", gold, [["a", "b", "x", "y"], ["d"]] * 20)
        result = self.json("gate", "new.jsonl", "--baseline", "old.jsonl", status=1)
        self.assertIn("micro F1 fell", result["reasons"][0])
        self.json("gate", "old.jsonl", "--baseline", "new.jsonl", "--min", "micro_f1=0.85")

    def test_the_paired_test_is_a_permutation_test(self):
        chance = random.Random(1)
        gold = [chance.sample("abcd", chance.randint(0, 3)) for _ in range(13)]
        runs = [
            [[n for n in "abcd" if (n in row) != (chance.random() < slip)] for row in gold]
            for slip in (0.1, 0.4)
        ]
        w = [chance.uniform(0.2, 3) for _ in gold]
        for name, answers in zip("ab", runs, strict=True):
            self.rows(f"{name}.jsonl", gold, answers, w)
        (pair,) = self.json("compare", "a.jsonl", "b.jsonl")["pairs"]
        every = runs[0] + runs[1]
        found = np.array([len({*g} & {*p}) for g, p in zip(gold * 2, every, strict=True)]) * (w * 2)
        uses = np.array([len(g) + len(p) for g, p in zip(gold * 2, every, strict=True)]) * (w * 2)
        pooled = 2 * found.sum() / uses.sum()
        worth = 2 * found - pooled * uses
        test = stats.permutation_test(
            (worth[13:] - worth[:13],), np.sum, permutation_type="samples", n_resamples=np.inf
        )
        self.assertAlmostEqual(pair["p_value"], test.pvalue, delta=test.pvalue / 10)
        self.assertAlmostEqual(pair["micro_f1_b"], 2 * found[13:].sum() / uses[13:].sum())

    def test_a_heavy_slice_that_breaks_fails_the_gate(self):
        gold, w = list("ab" * 50), [30] * 10 + [1] * 90
        self.rows("old.jsonl", gold, gold[:90] + list("ba" * 5), w)
        self.rows("new.jsonl", gold, list("ba" * 5) + gold[10:], w)
        self.json("gate", "new.jsonl", "--baseline", "old.jsonl", status=1)
        self.json("gate", "new.jsonl", "--baseline", "old.jsonl", "--unweighted")


if __name__ == "__main__":
    unittest.main()
