"""Drift and true shares: python3 monitor_test.py [CLASS]"""

import csv
import json
import random
import unittest

import numpy as np
from kinds import DATA, KindTest
from weaknesses_test import TRIALS, answered


def traffic(seed, count=500, **changes):
    chance = random.Random(seed)
    return [
        {
            "id": row["id"],
            "text": row["text"],
            "predicted": row["predicted"],
            "confidence": round(chance.random(), 2),
        }
        | changes
        for row in answered(seed, count=count)
    ]


def powered(truth, said, said_elsewhere):
    """PPI++ as its paper has it, with a normal interval."""
    n, rest = len(truth), len(said_elsewhere)
    trust = np.cov(truth, said, bias=True)[0, 1] / (
        (1 + n / rest) * np.var([*said, *said_elsewhere], ddof=1)
    )
    error = np.sqrt(np.var(truth - trust * said) / n + np.var(trust * said_elsewhere) / rest)
    return (
        np.mean(truth - trust * said)
        + trust * np.mean(said_elsewhere)
        + np.array([0, -1.96, 1.96]) * error
    )


class MonitorTest(KindTest):
    def against(self, rows, *flags):
        program = self.assay(
            "monitor",
            self.lines("t.jsonl", rows),
            "--reference",
            "r.jsonl",
            "--json",
            *flags,
            status=None,
        )
        return json.loads(program)


class Drift(MonitorTest):
    def setUp(self):
        super().setUp()
        self.lines("r.jsonl", traffic(1000, 1500))

    def test_each_kind_of_shift_is_named(self):
        rows = traffic(1)
        for name, change in (
            ("labels", {"predicted": "a"}),
            ("confidence", {"confidence": 0.01}),
            ("texts", {"text": "my gym pass"}),
        ):
            self.lines("t.jsonl", [row | change for row in rows[:100]] + rows[100:])
            found = self.json("monitor", "t.jsonl", "--reference", "r.jsonl", status=1)
            self.assertEqual([key for key, test in found["tests"].items() if test["drift"]], [name])
        self.assertEqual(
            (sorted(found["topics"][0]["words"]), found["topics"][0]["share"]),
            (["gym", "my", "pass"], 0.2),
        )
        self.json("monitor", "t.jsonl", "--reference", "r.jsonl", "--min-shift", 0.3)

    def test_one_source_seldom_alarms(self):
        self.assertLessEqual(
            sum(self.against(traffic(seed))["drift"] for seed in range(TRIALS)), 0.05 * TRIALS
        )

    def test_the_newest_period_is_judged(self):
        rows = traffic(1, time="2026-03-10T09:00:00Z") + traffic(
            2, time="2026-03-08T23:00:00Z", predicted="a"
        )
        found = self.json(
            "monitor", self.lines("t.jsonl", rows), "--reference", "r.jsonl", "--by", "week"
        )
        self.assertEqual(
            [(each["period"], each["drift"]) for each in found["periods"]],
            [("2026-03-02", True), ("2026-03-09", False)],
        )
        self.assertIn("█▁", self.assay("monitor", "t.jsonl", "--by", "week"))

    def test_a_period_that_has_just_begun_hides_no_drift(self):
        rows = traffic(1, ts="08/03/2026 23:00", predicted="a") + traffic(
            2, 3, ts="09/03/2026 00:01"
        )
        found = self.against(rows, "--by", "week", "--date-order", "dmy")
        self.assertEqual((found["period"], found["drift"]), ("2026-03-02", True))

    def test_dates_and_labels_as_people_type_them(self):
        self.write("t.csv", "date,predicted,label\n13/03/2026,a,a\n01/04/2026,A.,a\n")
        periods = self.json("monitor", "t.csv", "--by", "month")["periods"]
        self.assertEqual(
            [(each["period"], each["accuracy"]["value"]) for each in periods],
            [("2026-03", 1), ("2026-04", 1)],
        )

    def test_a_log_with_names_of_its_own(self):
        rows = [
            {"user_message": "gym pass", "intent": row["predicted"], "score": 0.1}
            for row in traffic(1)
        ]
        found = self.against(rows, "--predicted-column", "intent")
        self.assertEqual([test["drift"] for test in found["tests"].values()], [False, True, True])
        rows = [{"said": "gym pass", "predicted": row["predicted"]} for row in traffic(1)]
        self.assertIn("texts could not be compared", self.against(rows)["findings"][0])
        self.assertTrue(self.against(rows, "--text-column", "said")["drift"])
        for flag in ("--text-column", "--confidence-column"):
            refusal = self.refusal("monitor", "t.jsonl", "--reference", "r.jsonl", flag, "saidd")
            self.assertIn(f'{flag}: no row has a value for "saidd"', refusal)
            self.assertIn('"said"', refusal)

    def test_a_rare_label_cannot_vanish_unseen(self):
        self.lines(
            "r.jsonl", [{"predicted": "fraud" if n % 50 == 0 else "fine"} for n in range(5000)]
        )
        self.assertTrue(self.against([{"predicted": "fine"}] * 5000)["drift"])

    def test_other_names_for_the_labels_are_refused(self):
        self.lines("t.jsonl", [row | {"predicted": ord(row["predicted"])} for row in traffic(1)])
        self.assertIn("--label-map", self.refusal("monitor", "t.jsonl", "--reference", "r.jsonl"))


class Labels(KindTest):
    def test_from_verdicts_to_a_sample_to_true_shares(self):
        cases = answered(0, count=600)
        gold = {case["id"]: case["label"] for case in cases}
        self.lines("t.jsonl", traffic(0, 600))
        found = self.json("monitor", "t.jsonl", "--sample", 200)
        self.assertEqual(
            (found["accuracy"], found["drift"], found["corrected"]), (None, None, False)
        )
        with open(self.folder / "to-label.csv") as file:
            header, *rows = csv.reader(file)
        self.table(
            "to-label.csv",
            header,
            [[id, text, gold[id].upper() * (at < 150)] for at, (id, text, _) in enumerate(rows)],
        )
        self.assertIn("may hold labels", self.refusal("monitor", "t.jsonl", "--sample", "5"))
        found = self.json("monitor", "t.jsonl", "--labels", "to-label.csv")
        chosen = np.isin(list(gold), [row[0] for row in rows[:150]])
        truth, said = (np.array([case[key] for case in cases]) for key in ("label", "predicted"))
        self.assertEqual(
            (found["labelled"], found["accuracy"]["value"]), (150, np.mean((truth == said)[chosen]))
        )
        wanted = powered(truth[chosen] == "a", said[chosen] == "a", said[~chosen] == "a")
        self.assertAlmostEqual(found["shares"]["a"]["value"], wanted[0], 9)
        np.testing.assert_allclose(list(found["shares"]["a"].values()), wanted, atol=0.01)

    def test_labels_find_their_rows_in_a_log_without_ids(self):
        rows = [{"text": f"text {n}", "predicted": "abc"[n % 3]} for n in range(90)]
        self.json("monitor", self.lines("t.jsonl", rows), "--sample", 30)
        with open(self.folder / "to-label.csv") as file:
            header, *drawn = csv.reader(file)
        self.table(
            "to-label.csv", header, [[id, text, "abc"[int(text[5:]) % 3]] for id, text, _ in drawn]
        )
        self.assertEqual(
            self.json("monitor", self.lines("t.jsonl", rows[::-1]), "--labels", "to-label.csv")[
                "accuracy"
            ]["value"],
            1,
        )

    def test_labels_of_doubtful_cases_alone_give_no_accuracy(self):
        rows = [row | {"label": "a" if row["confidence"] < 0.2 else None} for row in traffic(0)]
        found = self.json("monitor", self.lines("t.jsonl", rows))
        self.assertEqual((found["accuracy"], found["corrected"]), (None, False))

    def test_what_classify_prints_is_read(self):
        self.lines(
            "c.jsonl",
            [{"text": row["text"], "label": row["label"]} for row in answered(0, count=60)],
        )
        self.write("v.json", self.assay("classify", "c.jsonl", "--train", "c.jsonl", "--json"))
        found = self.json("monitor", "v.json", "--reference", "v.json")
        self.assertEqual(
            (found["n"], found["labelled"], list(found["tests"])),
            (60, 0, ["labels", "confidence", "texts"]),
        )


@unittest.skipUnless(DATA.is_dir(), "../shared/data is absent")
class Published(MonitorTest):
    def test_the_share_of_polite_texts(self):
        rows = [
            json.loads(line) for line in (DATA / "politeness/gpt-4o.jsonl").read_text().splitlines()
        ]
        truth = np.array([row["label"] == "polite" for row in rows])
        covered = narrower = 0
        for seed in range(TRIALS):
            kept = set(random.Random(seed).sample(range(len(rows)), 300))
            self.lines(
                "t.jsonl",
                [
                    {"predicted": row["predicted"], "label": row["label"] * (at in kept)}
                    for at, row in enumerate(rows)
                ],
            )
            share = self.json("monitor", "t.jsonl")["shares"]["polite"]
            covered += share["low"] <= truth.mean() <= share["high"]
            narrower += share["high"] - share["low"] < 2 * 1.96 * truth[list(kept)].std() / 300**0.5
        print(f"of {TRIALS}: covered {covered}, narrower {narrower}")
        self.assertGreaterEqual(covered, 0.9 * TRIALS)
        self.assertEqual(narrower, TRIALS)

    def test_banking77_with_a_tenth_from_hint3(self):
        foreign = []
        for file in sorted(DATA.glob("hint3/*/test.csv")):
            with open(file) as rows:
                foreign += [row["sentence"] for row in csv.DictReader(rows)]
        banking = [
            case["text"]
            for case in self.exported(str(DATA / "banking77"))
            if case["split"] == "test"
        ]
        self.lines("all.jsonl", [{"text": text} for text in banking + foreign])
        verdicts = self.json("classify", "all.jsonl", "--train", DATA / "banking77")["verdicts"]
        own, other = verdicts[: len(banking)], verdicts[len(banking) :]
        for size in 500, 2500:
            false_alarms = alarms = 0
            for seed in range(TRIALS):
                chance = random.Random(seed)
                drawn = chance.sample(own, size + 500)
                self.lines("r.jsonl", drawn[500:])
                false_alarms += self.against(drawn[:500])["drift"]
                alarms += self.against(drawn[:450] + chance.sample(other, 50))["drift"]
            print(f"of {TRIALS}, against {size}: false alarms {false_alarms}, alarms {alarms}")
            self.assertLessEqual(false_alarms, 0.05 * TRIALS)
            self.assertGreaterEqual(alarms, 0.95 * TRIALS)


if __name__ == "__main__":
    unittest.main()
