"""The HTML report of runs of other kinds: python3 report_content_test.py [CLASS]"""

import importlib
import sys
import unittest
from xml.etree import ElementTree

from page_test_case import PageTestCase, cells, choose, every_view, listed
from predictions import PROJECT, answers, assay, cases, write_rows

AWKWARD = [
    "</script><img src=x class=injected>",
    "<!--<script>",
    "\"'&amp; a=b#c+%41\\",
    "שלום \u202eعالم",
    "__proto__",
    "constructor",
    "{{blocks}} $& ]]>",
]
MODEL = """import json, sys
for line in sys.stdin:
    text = json.loads(line)["text"]
    print(json.dumps({"label": "billing" if "week" in text else text.split()[-1]}), flush=True)
"""


class UsersText(PageTestCase):
    def test_markup_and_the_names_of_javascript_are_text_everywhere(self):
        awkward = [
            {"id": word + tail, "label": word, "text": f"text {word}", "slices": {word: word}}
            for word in AWKWARD
            for tail in ["", "2", "3"]
        ]
        runs = {
            "__proto__": answers(awkward, 0.9, 1),
            "<b class=injected>": answers(awkward, 0.4, 2),
        }
        for row in runs["__proto__"]:
            word = row["label"]
            row |= {"explanation": f"why {word}", "raw_reply": f"reply {word}"}
            row |= {"citations": [word], "dropped_citations": [f"not {word}"]}
        self.report(**runs)
        page = self.open()
        self.assertEqual(page.texts("#leaderboard bdi"), list(runs))
        for view in every_view(page):
            self.assertEqual(page.texts(".injected"), [], view)
            self.assertNotRegex(page.texts("#view")[0], r"NaN|undefined|\[object|native code")
            if view == "labels":
                self.assertCountEqual([row[0] for row in cells(page, "labels")], AWKWARD)
                slices = [row[:2] for row in cells(page, "slices") if row[1] in AWKWARD]
                self.assertCountEqual(slices, [[word, word] for word in AWKWARD])
            if view == "confusion":
                page.click("#chart-confusion .save")
                titles = [each.text for each in ElementTree.fromstring(page.download()[1]).iter()]
                self.assertLessEqual(set(AWKWARD), set(titles))
        page.click("#tab-cases")
        choose(page, "#choose-sort", "file")
        for word in AWKWARD:
            choose(page, "#choose-label", word)
            self.assertEqual(listed(page), [word, word + "2", word + "3"])
            page.click(".case summary")
            shown = page.texts(".detail :is(.text, mark, .invented, .answer > p[dir], details pre)")
            for part in [f"text {word}", word, f"not {word}", f"why {word}", f"reply {word}"]:
                self.assertIn(part, shown)
            self.assertEqual(page.texts(".injected"), [])

    def test_no_text_leaves_every_kind_of_text_out_of_the_file(self):
        runs = {name: answers(cases(24), 0.6, seed) for seed, name in enumerate("ab")}
        for row in runs["a"] + runs["b"]:
            row |= {"text": "private-text private-quote", "citations": ["private-quote"]}
            row |= {"explanation": "private-why", "raw_reply": "private-reply"}
            row |= {"dropped_citations": ["private-invention"]}
        runs["a"][0] |= {"predicted": None, "error": "cannot read private-error"}
        file = self.folder / "report.html"
        self.report(**runs)
        for kind in ["text", "quote", "why", "reply", "invention", "error"]:
            self.assertIn(f"private-{kind}", file.read_text())
        self.report("--no-text", **runs)
        self.assertEqual(file.read_text().count("private-"), 0)
        page = self.open(view="cases")
        self.assertEqual(len(listed(page)), 24)
        page.click(".case summary")
        self.assertIn("--no-text", page.texts(".detail")[0])

    def test_a_page_that_cannot_hold_every_text_says_so_and_lists_every_case(self):
        self.report("--max-page-size", "4K", a=answers(cases(70, words=60), 0.7, 1))
        page = self.open()
        self.assertIn("--max-page-size", " ".join(page.texts(".notice")))
        page.click("#tab-cases")
        self.assertIn("--max-page-size", " ".join(page.texts(".notice")))
        self.assertEqual(len(listed(page)), 70)


class OtherRuns(PageTestCase):
    def test_many_warnings_are_folded(self):
        self.report(tiny=answers(cases(1, ["ham", "spam"]), 1, 1))
        self.assertEqual(self.open().texts("details.card summary"), ["3 warnings"])

    def test_two_labels_get_curves_with_the_area_of_the_definition(self):
        rows = answers(cases(60, ["ham", "spam"]), 0.8, 1)
        scores = {"ham": [], "spam": []}
        for row in rows:
            spam = row["confidence"] if row["predicted"] == "spam" else 1 - row["confidence"]
            row["probabilities"] = {"spam": round(spam, 3), "ham": round(1 - spam, 3)}
            scores[row["label"]].append(round(spam, 3))
        wins = sum((s > h) + (s == h) / 2 for s in scores["spam"] for h in scores["ham"])
        self.report(filter=rows)
        page = self.open(view="calibration")
        self.assertIn(f"AUC {wins / 900:.3f}", page.texts("#chart-roc")[0])
        self.assertEqual(len(page.texts("#chart-precision-recall polyline")), 1)

    def test_marks_outlast_the_page_and_stay_with_their_own_cases(self):
        rows, others = (answers(cases(6, labels), 0.5, 1) for labels in ["ab", "xy"])
        self.report(same_name=rows)
        page = self.open(view="cases")
        page.click(".case summary")
        page.press("ArrowDown", on="select.correct")
        for later, marked in [(others, 0), (rows, 1)]:
            self.report(same_name=later)
            file = (self.folder / "report.html").rename(self.folder / f"later-{marked}.html")
            page.go(f"{file}#view=cases&outcome=marked")
            self.assertEqual(len(listed(page)), marked)

    def test_stability_lists_the_flaky_cases_of_the_command(self):
        rows = [row | {"repeat": n} for n in range(4) for row in answers(cases(20), 0.85, n)]
        self.report(noisy=rows)
        flakes = self.json_of("stability", "noisy.jsonl", status=1)["flakes"]
        page = self.open(view="stability")
        shown = [row[0] for row in cells(page, "flakes-0")]
        self.assertCountEqual(shown, [flake["id"] for flake in flakes])
        page.click("#flakes-0 td a")
        self.assertEqual(listed(page), [shown[0]] * 4)

    def test_history_shows_each_run_the_change_and_the_drop(self):
        corpus = [case | {"text": f"{case['text']} {case['label']}"} for case in cases(80)]
        write_rows(self.folder / "corpus.jsonl", corpus)
        run = ["eval", "corpus.jsonl", "-c", f"exec:{sys.executable} model.py", "--html"]
        for model in [MODEL.replace("week", "never"), MODEL]:
            (self.folder / "model.py").write_text(model)
            assay(self.folder, *run)
        [timeline] = self.json_of("history", status=1)["classifiers"]
        page = self.open(view="history")
        rows = sorted(cells(page, "history-0"), key=lambda row: row[5])
        for row, point in zip(rows, timeline["runs"], strict=True):
            self.assert_estimate(row[3], point["accuracy"])
        self.assertIn("fell from 100.0%", page.texts(".notice")[0])
        self.assertLessEqual({"◆", "▼"}, set(page.texts("#chart-history-0 text")))

    def test_two_runs_show_the_words_in_which_their_prompts_differ(self):
        sys.path.append(str(PROJECT / "tests/action"))
        model = importlib.import_module("stand_ins").Model()
        self.addCleanup(model.close)
        write_rows(self.folder / "few.jsonl", cases(4))
        run = ["eval", "few.jsonl", "--out", "prompts", "--html", "report.html"]
        for word in ["briefly", "<b>kindly</b>"]:
            prompt = self.folder / f"{len(word)}.txt"
            prompt.write_text(f"Sort this ticket {word} please: {{{{text}}}}")
            run += ["-c", f"openai:any,url={model.url},key_env=,prompt={prompt}"]
        assay(self.folder, *run)
        page = self.open(view="compare")
        changed = [each.strip() for each in page.texts("#view :is(ins, del)")]
        self.assertCountEqual(changed, ["briefly", "<b>kindly</b>"])

    def test_every_view_draws_for_one_bare_case_and_for_many_labels(self):
        many = answers(cases(450, [f"intent_{number}" for number in range(150)]), 0.7, 1)
        for rows in [[{"label": "a", "predicted": "a"}], many]:
            self.report(only=rows)
            page = self.open(width=360)
            for view in every_view(page):
                self.assertNotRegex(page.evaluate("view.innerHTML"), "NaN|undefined|Infinity")
                self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 360)
                if view == "confusion":
                    pairs = {(row["label"], row["predicted"]) for row in rows}
                    self.assertEqual(len(page.texts(".cell")), len(pairs))


if __name__ == "__main__":
    unittest.main()
